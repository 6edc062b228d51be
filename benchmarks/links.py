"""Alignment error and time of both models, and of fast_align itself if its programs are given.

The text is 447 Hansards pairs with gold links, Multi30k's tokenised training set and Python's documentation.
The `hmm` model's threshold was chosen on every third gold pair, so the other pairs are also scored apart.

    python benchmarks/links.py [--peers DIR]
"""

import argparse
import json
import re
import tempfile
from itertools import product
from pathlib import Path

from measure import PHRASELOOM, run
from peers import ALIGNERS, Moses

from phraseloom.align.gold import read_gold, score_links
from phraseloom.text.lines import read_lines

LONGEST = 80
BLOCKS = {50: "one block", 1.9: "14 blocks"}  # by `align.block`; the text has 26.5 million cells


def write_text(data, folder):
    def pairs(prefix, suffix=""):
        return zip(*(read_lines(f"{data / prefix}.{side}{suffix}") for side in ("en", "fr")), strict=True)

    docs = (
        [re.findall(r"\w+|[^\w\s]", side.lower()) for side in pair] for pair in pairs("pydocs/all", ".gz")
    )
    kept = [list(map(" ".join, pair)) for pair in docs if all(0 < len(side) <= LONGEST for side in pair)]
    everything = [*pairs("hansards/test"), *pairs("multi30k/tok/train", ".gz"), *kept]
    for side, lines in zip(("en", "fr"), zip(*everything, strict=True), strict=True):
        (folder / f"train.{side}").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return len(everything)


def print_scores(name, cost, links, gold):
    lines = list(read_lines(links))
    whole = score_links(lines, gold)
    others = [number for number in range(len(gold)) if number % 3]
    apart = score_links([lines[number] for number in others], [gold[number] for number in others])
    shares = (whole.error_rate, apart.error_rate, whole.precision, whole.recall)
    print(
        f"| {name} |",
        *(f"{100 * x:.1f} |" for x in shares),
        f"{cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.megabytes:.0f} |",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peers", type=Path, help="A folder that holds fast_align and atools.")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{write_text(arguments.data, folder):,} pairs\n")
        gold = read_gold(arguments.data / "hansards/test.links", folder / "train.en", folder / "train.fr")
        print("| Aligner | Error, % | On the other pairs | Precision | Recall | Seconds | CPU seconds | MB |")
        print("| --- " * 8 + "|")
        for model, block in product(("hmm", "fast_align"), BLOCKS):
            settings = json.dumps({"model": model, "block": block})
            options = f"--settings '{settings}' --threads {arguments.threads} -o links"
            run(
                f"head -9 train.en > few; {PHRASELOOM} align few few {options}", folder
            )  # compiles the kernels
            cost = run(f"{PHRASELOOM} align train.en train.fr {options}", folder)
            print_scores(f"`model: {model}`, {BLOCKS[block]}", cost, folder / "links", gold)
        if arguments.peers:
            moses = Moses(arguments.peers, folder / "peer", arguments.threads, ALIGNERS)
            print_scores("fast_align and atools", moses.align(), moses.folder / "links", gold)


if __name__ == "__main__":
    main()
