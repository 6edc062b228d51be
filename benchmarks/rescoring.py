"""The host's side of rescoring, which is what limits a fast GPU: everything but the network.

    python benchmarks/rescoring.py TABLE.parquet [--against OTHER_COMMIT/workflow]

The code takes its route for a GPU, but what the device would compute is replaced by constants. The figures
are pairs for each second of CPU time, summed over all threads, in the best of several passes.
"""

import argparse
import dataclasses
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
from measure import PHRASELOOM, run, versions

SETTINGS = {"hidden": 8, "embedding": 8, "maxout": 8, "steps": 1, "min_epochs": 0, "validation": 10}


def without_device() -> None:
    """Take out the device's work."""
    import torch

    devices, scoring, model = (
        importlib.import_module(f"phraseloom.neural.{name}")
        for name in ("devices", "run.scoring", "models.encoder_decoder")
    )

    @dataclasses.dataclass(frozen=True)
    class AsGpu(devices.Hardware):
        is_gpu = True

    scores = -20 * torch.rand(1 << 20, generator=torch.Generator().manual_seed(1))
    scoring.choose_hardware = lambda *_: AsGpu(torch.device("cpu"))
    for method in "score", "score_on_gpu", "score_outlined":  # the last is for --against
        setattr(model.EncoderDecoder, method, lambda _self, columns, *_: scores[: len(columns[0])])


def passes(table: str, model: str, output: str, repeats: str) -> None:
    """Print the least CPU time of rescoring `table`, and that pass's time on the clock."""
    import phraseloom

    without_device()
    times = []
    for _ in range(int(repeats)):
        used, started = time.process_time(), time.perf_counter()
        phraseloom.rescore(table, model, output, column_only=output.endswith(".parquet"))
        times.append((time.process_time() - used, time.perf_counter() - started))
    print(*min(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path, help="a Parquet phrase table")
    parser.add_argument("--against", type=Path, help="the `workflow` folder of another commit")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--work", type=Path, help="a folder that keeps the model and the Moses table")
    options = parser.parse_args()
    table, pairs = options.table.resolve(), pq.read_metadata(options.table).num_rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.work or Path(scratch)
        folder.mkdir(exist_ok=True)
        if not (folder / "model").exists():
            oldest = versions(options.against)[-1][1]  # so that both can read the model
            run(f"{PHRASELOOM} export '{table}' --moses .", folder)
            run(
                f"{PHRASELOOM} train rnn '{table}' --settings '{json.dumps(SETTINGS)}' -o model",
                folder,
                oldest,
            )
        tasks = {
            "Parquet to a column": (table, "column.parquet"),
            "gzipped Moses text to the same": ("phrase-table.gz", "rescored.gz"),
        }
        print(f"{pairs:,} pairs\n\n| Task | Code | Pairs a CPU second | A second | Ratio, CPU |")
        print("| --- | --- | --- | --- | --- |")
        for task, (source, output) in tasks.items():
            times = {}
            for name, environment in versions(options.against):
                command = [
                    sys.executable,
                    __file__,
                    "--passes",
                    source,
                    "model",
                    output,
                    str(options.repeats),
                ]
                said = subprocess.check_output(command, cwd=folder, env=os.environ | environment)
                times[name] = tuple(map(float, said.split()))
            slowest = list(times.values())[-1][0]
            for name, (used, wall) in times.items():
                print(
                    f"| {task} | {name} | {pairs / used:,.0f} | {pairs / wall:,.0f} | {slowest / used:.1f}x |"
                )


if __name__ == "__main__":
    passes(*sys.argv[2:]) if sys.argv[1:2] == ["--passes"] else main()
