"""How well the held-out test set predicts an application's next release, beside a set drawn at random.

    python benchmarks/holdout.py APPS FOLDER [--seeds 5] [--background]

APPS has antennapod/ and excalidraw/, each with old/ and new/. `baseline` is trained on old/ as catalogues,
and again as a table of the same pairs, whose test set is drawn at random. Figures are means over the seeds.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from sacrebleu import corpus_chrf

from phraseloom import Segment, Translator, read_pairs, read_scores
from phraseloom.evaluate.effort import effort

LANGUAGES = {"antennapod": ["de", "he", "id", "pl"], "excalidraw": ["de", "fr", "ja", "pl"]}


def predicted(folder, config):
    """chrF, and the percentages of exact strings and of typing saved, as the report would show them."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config | {"systems": ["baseline"], "tune": {"runs": 1}}))
    command = [sys.executable, "-m", "phraseloom", "run", "config.yaml", "results/scores.tsv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return read_scores(folder / "results").set_index("set").loc["test", ["chrf", "exact", "typing_saved"]]


def measured(results, pairs):
    texts = [one.text for one in Translator(results).segments(map(Segment, pairs))]
    work = effort(texts, references := [list(pairs.values())])
    return corpus_chrf(texts, references).score, work.percent_exact, work.percent_saved


def figures(app, language, folder, options):
    """By seed: the next release's, the held-out set's and the random set's."""
    known, table = list(read_pairs(app / "old", "en", language)), folder / "pairs.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    table.write_text("".join(json.dumps({"en": one, language: other}) + "\n" for one, other in known))
    sources = {source for source, _ in known}
    new = {one: other for one, other in read_pairs(app / "new", "en", language) if one not in sources}
    background = {"background": "builtin:apps"} if options.background else {}
    for seed in range(1, options.seeds + 1):
        config = {"source": "en", "target": language, "seed": seed}
        ours, random = (
            predicted(folder / name, config | {"corpus": {"train": str(train)} | background})
            for name, train in (("ours", app / "old"), ("random", table))
        )
        yield measured(folder / "ours/results", new), ours, random


def print_row(name, rows):
    print(f"| {name} |", *(" / ".join(f"{value:.1f}" for value in row) + " |" for row in rows), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("apps", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--background", action="store_true", help="train with builtin:apps")
    options, every = parser.parse_args(), []
    print("| chrF / % exact / % saved | Next release | Held out | At random |\n" + "| --- " * 4 + "|")
    for app, language in ((app, language) for app, own in LANGUAGES.items() for language in own):
        folder = options.folder.resolve() / f"{app}.{language}"
        found = list(figures(options.apps.resolve() / app, language, folder, options))
        print_row(f"{app}, {language}", np.array(found, float).mean(axis=0))
        every += found
    errors = np.array(every, float) - np.array(every, float)[:, :1]
    print_row("Mean error", errors.mean(axis=0))
    print_row("Mean size of one run's error", np.abs(errors).mean(axis=0))
    print_row("The most that a run promised too much", errors.max(axis=0))


if __name__ == "__main__":
    main()
