"""Time and memory of the workflow on 1, 10 and 30 times Multi30k, in generated text.

A generated pair is the beginning of one real pair and the end of another, cut where no link crosses. Some
of its linked words get a numbered ending, drawn from Zipf's law, so vocabulary and table never stop growing.
A run is killed if its processes together hold more than the cap.

    python benchmarks/scale.py FOLDER [--times 1 10 30] [--cap 4000]
"""

import argparse
import contextlib
import csv
import filecmp
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow.parquet as pq
from measure import PHRASELOOM, Cost, fastest, run

from phraseloom.align.block import align_text
from phraseloom.align.settings import AlignSettings
from phraseloom.ids.vocabulary import read_text

LANGUAGES = "en", "fr"
FREQUENT = 60  # so many source words are never changed
CHANGED, ZIPF = 0.3, 1.5
BUILT = "results/work/table.parquet", "results/language_model"
SHORT_TRAINING = json.dumps({"steps": 300, "min_epochs": 0, "hidden": 32, "embedding": 24, "maxout": 24})


def halves(data):
    """Each real pair as a beginning and an end. Each is two lists of words and the links that may vary."""
    source, target = (read_text(data / f"train.{language}.gz") for language in LANGUAGES)
    links = align_text(source, target, AlignSettings(), 2)
    rare = np.argsort(np.argsort(-np.bincount(source.words)))[source.words] >= FREQUENT
    for number in range(len(source)):
        own = slice(*links.offsets[number : number + 2])
        pairs = list(zip(links.source[own].tolist(), links.target[own].tolist(), strict=True))
        words = source.tokens(number), target.tokens(number)
        cuts = [(i, j) for i, j in pairs if all((a < i) == (b < j) for a, b in pairs)]
        if cuts:
            i, j = cuts[len(cuts) // 2]
            varying = [(a, b) for a, b in pairs if rare[source.offsets[number] + a]]
            yield (
                (words[0][:i], words[1][:j], [(a, b) for a, b in varying if a < i]),
                (words[0][i:], words[1][j:], [(a - i, b - j) for a, b in varying if a >= i]),
            )


def generate(pieces, count, folder):
    """Write the text, and return its number of source words and of distinct ones."""
    random, vocabulary, words = np.random.default_rng(1), set(), 0
    endings = iter(np.where(random.random(12 * count) < CHANGED, random.zipf(ZIPF, 12 * count), 0).tolist())
    with contextlib.ExitStack() as stack:
        files = [
            stack.enter_context((folder / f"train.{side}").open("w", encoding="utf-8")) for side in LANGUAGES
        ]
        for first, second in random.integers(len(pieces), size=(count, 2)).tolist():
            lines = [], []
            for source, target, varying in pieces[first][0], pieces[second][1]:
                for line, half in zip(lines, (source, target), strict=True):
                    line += half
                for (i, j), ending in zip(varying, endings, strict=False):
                    if ending:
                        lines[0][i - len(source)], lines[1][j - len(target)] = (
                            f"{source[i]}{ending}",
                            f"{target[j]}{ending}",
                        )
            vocabulary.update(lines[0])
            words += len(lines[0])
            for file, line in zip(files, lines, strict=True):
                file.write(" ".join(line) + "\n")
    return words, len(vocabulary)


def resident(process):
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 1e6


def workflow(folder, data, cap, *arguments):
    """Run under the cap. The cost's memory is that of all processes together, Snakemake's included."""
    corpus = {
        "train": "train",
        "dev": str(data / "val"),
        "test": str(data / "test_2016_flickr"),
        "tokenized": True,
    }
    budget = cap - 200  # leaves Snakemake its own
    config = {
        "corpus": corpus,
        "systems": ["baseline"],
        "memory_mb": budget,
        "shards": 1,
        "tune": {"runs": 1, "rounds": 0},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    command = [
        sys.executable,
        "-m",
        "phraseloom",
        "run",
        "config.yaml",
        *arguments,
        "--resources",
        f"mem_mb={budget}",
    ]
    started, peak = time.perf_counter(), 0
    with (folder / "commands.log").open("ab") as log:
        process = psutil.Popen(command, cwd=folder, stderr=log, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        if (peak := max(peak, resident(process))) > cap:
            for member in [*process.children(recursive=True), process]:
                member.kill()
            sys.exit(f"Killed at {peak:.0f} MB; see {folder}/commands.log.")
        time.sleep(0.2)
    if process.returncode:
        sys.exit(f"The run failed; see {folder}/commands.log.")
    return Cost(time.perf_counter() - started, peak)


def print_jobs(folder):
    for path in sorted(folder.glob("results/benchmarks/*.tsv"), key=lambda path: path.stat().st_mtime):
        (row,) = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
        print(f"  {path.stem}: {float(row['s']):.1f} s, {row['max_rss']} MB")


def megabytes(path):
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()) / 1e6


def networks(folder):
    """Memory of a small encoder-decoder, so that the data and not the model set it."""
    table = "results/work/table.parquet"
    training = run(f"{PHRASELOOM} train rnn {table} --settings '{SHORT_TRAINING}' -o model", folder)
    rescoring = run(f"{PHRASELOOM} rescore {table} model --column-only -o column.parquet", folder)
    print(f"  training: {training.megabytes:.0f} MB; rescoring: {rescoring.megabytes:.0f} MB")


def queries(folder, data, cap):
    cost = workflow(folder, data, cap, "results/systems/baseline", "results/table/phrase_table.parquet")
    print(
        f"  then the index, the system and the published table: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB"
    )
    print(f"  index on disk: {megabytes(folder / 'results/work/index'):.0f} MB")
    commands = {
        "lookup, source": "lookup results 'a black dog'",
        "lookup, one word": "lookup results guitar",
        "lookup, target": "lookup results 'un chien noir'",
        "lookup, the commonest target word": "lookup results un",
        "lookup, absent": "lookup results 'no such phrase' || true",
        "first line of translate": "translate results/systems/baseline <<< 'a man in red is reading .'",
    }
    for name, command in commands.items():
        cost = fastest(lambda command=command: run(f"{PHRASELOOM} {command}", folder), 3)
        print(f"  {name}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="Room for the runs: about 10 GB.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data/multi30k/tok"))
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10, 30])
    parser.add_argument("--cap", type=int, default=4000, help="Megabytes.")
    parser.add_argument(
        "--uncapped", type=int, default=12000, help="Megabytes for the largest run's second table."
    )
    options = parser.parse_args()
    data = options.data.resolve()
    pieces = list(halves(data))
    for times in options.times:
        folder = options.folder / f"{times}x"
        shutil.rmtree(folder / "results", ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        words, vocabulary = generate(pieces, 29_000 * times, folder)
        run(f"{PHRASELOOM} compile", folder)
        cost, table = workflow(folder, data, options.cap, *BUILT), folder / BUILT[0]
        print(
            f"{times}x: {words:,} words, {vocabulary:,} distinct; {pq.read_metadata(table).num_rows:,} pairs"
        )
        print(f"  {cost.seconds:.1f} s, {1e6 * cost.seconds / words:.1f} µs a word, {cost.megabytes:.0f} MB")
        print(
            "  on disk, table and language model:", *(f"{megabytes(folder / path):.0f} MB" for path in BUILT)
        )
        if times == max(options.times):
            queries(folder, data, options.cap)
        else:
            networks(folder)
        print_jobs(folder)
        sys.stdout.flush()
    shutil.copyfile(table, capped := folder / "capped.parquet")
    cost = workflow(folder, data, options.uncapped, BUILT[0], "-R", "extract")
    same = filecmp.cmp(capped, table, shallow=False)
    print(f"Without the cap: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB; the same bytes: {same}")


if __name__ == "__main__":
    main()
