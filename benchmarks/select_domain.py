"""How much of a selection is in domain: Multi30k is mixed with the Python docs, and selected for its dev set.

Both corpora are raw text and go through the same tokeniser, so that their spelling does not give them away.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from phraseloom import read_pairs
from phraseloom.corpus.folder import DEV, read_set
from phraseloom.corpus.prepare import Corpus, PrepareSettings, prepare
from phraseloom.ids.vocabulary import Text, read_text
from phraseloom.lm.selection import cross_entropy_difference
from phraseloom.lm.settings import SelectSettings
from phraseloom.text.pipeline import TextPipeline


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    if not data.is_dir():
        return print(f"Skipped: the corpora are not in {data}. Name their folder with --data.")
    docs, captions, dev = (str(data / name) for name in ("pydocs/all", "multi30k/train", "multi30k/val"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "corpus"
        prepare(Corpus([docs, captions], dev, dev), "en", "fr", folder, PrepareSettings())
        pools = [read_text(folder / f"train.{side}") for side in ("source", "target")]
        domain, pipeline = read_set(folder, DEV), TextPipeline.load(folder / "pipeline.json")
    known = {" ".join(pipeline.encode(pair.source, "source")) for pair in read_pairs(captions, "en", "fr")}
    inside = np.array([line in known for line in pools[0].lines()])
    domains = [Text.from_lines(lines) for lines in (domain.source_tokens, domain.reference_tokens[0])]
    print(f"{len(inside):,} pairs after cleaning, of which {inside.mean():.1%} are in domain.\n")
    print(
        "| Method | Share kept | Of the selection, in domain | Of the domain, selected |\n"
        + "| --- " * 4
        + "|"
    )
    for method, sides in ("monolingual", 1), ("bilingual", 2):
        judged = zip(pools[:sides], domains, strict=False)
        scores = sum(cross_entropy_difference(*side, SelectSettings.order, seed=1) for side in judged)
        for keep in SelectSettings.keep, inside.mean():
            kept = inside[np.argsort(scores, kind="stable")[: round(keep * len(scores))]]
            print(f"| {method} | {keep:.1%} | {kept.mean():.2%} | {kept.sum() / inside.sum():.2%} |")


if __name__ == "__main__":
    main()
