"""The time and memory of one tuning run of `baseline`, and the chrF that it reaches.

python benchmarks/tuning.py CONFIG [--against WORKFLOW_FOLDER]
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from measure import PHRASELOOM, run, versions

from phraseloom import read_scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path, help="A configuration of raw text, with `baseline` alone.")
    parser.add_argument("--against", type=Path, help="Another commit's `workflow` folder.")
    options = parser.parse_args()
    print("| Code | CPU seconds | Peak MB | Dev chrF | Test chrF |\n| --- | --- | --- | --- | --- |")
    for name, environment in versions(options.against):
        with tempfile.TemporaryDirectory() as folder:
            workflow = [
                "run",
                str(options.config),
                "--until",
                "evaluate",
                "--config",
                f"output={folder}/results",
            ]
            run(
                f"cd {shlex.quote(str(Path.cwd()))}; {PHRASELOOM} {shlex.join(workflow)}", folder, environment
            )
            # Tuning again by hand, with the kernels compiled, on one thread, and with raw text's pop limit.
            models = "results/corpus results/work/index/baseline results/language_model"
            tune = f"""{PHRASELOOM} tune {models} --decode '{{"pop_limit": 100}}' --threads 1 -o run.json"""
            cost, chrf = run(tune, folder, environment), read_scores(Path(folder, "results"))["chrf"]
            print(
                f"| {name} | {cost.cpu_seconds:.1f} | {cost.megabytes:.0f} | {chrf[0]} | {chrf[1]} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
