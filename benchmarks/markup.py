"""What markup costs a translation, and whether marks enclose the right words.

    python benchmarks/markup.py RESULTS [--wrap]

RESULTS is a results folder with a set named test; for --wrap, one that was given and not held out.
Any release's package can run this on its own results.
"""

import json
import random
import re
import sys
from pathlib import Path

from sacrebleu import corpus_chrf, sentence_chrf

from phraseloom import Translator

PAIRS = [("<b>", "</b>"), ('<a href="x">', "</a>"), ("**", "**"), ("[", "](page.md)")]
# Emphasis and link text in reStructuredText, and HTML's inline tags.
SPANS = re.compile(
    r"(?<![*\w])(?P<stars>\*\*?)(?P<a>[^\s*](?:[^*]*[^\s*])?)(?P=stars)(?![*\w])"
    r"|`(?P<b>[^`<]+?) <(?P<link>[^`>]+)>`|<(?P<tag>\w+)[^<>]*>(?P<c>[^<>]+)</(?P=tag)>"
)


def wrapped(system, sources, references):
    plain = [n for n, line in enumerate(sources) if re.fullmatch(r"[A-Za-z][A-Za-z ,]*[a-z]\.?", line)]
    wanted, rng = [[references[n] for n in plain]], random.Random(1)

    def one_word(line, marks):
        word = rng.choice(list(re.finditer("[A-Za-z]+", line)))
        return line[: word.start()] + word[0].join(marks) + line[word.end() :]

    ways = {
        "plain": lambda line, _: line,
        "one word": one_word,
        "whole line": lambda line, marks: line.join(marks),
    }
    for name, wrap in ways.items():
        marks = [rng.choice(PAIRS) for _ in plain]
        found = system.translate([wrap(sources[n], pair) for n, pair in zip(plain, marks, strict=True)])
        bare = [
            text.replace(pair[0], "").replace(pair[1], "") for text, pair in zip(found, marks, strict=True)
        ]
        print(f"{name}: chrF {corpus_chrf(bare, wanted).score:.2f} on {len(plain):,} strings")


def spans(text):
    """What each kind of mark encloses, in order."""
    found = {}
    for one in SPANS.finditer(re.sub(r"``.+?``", "code", text)):
        found.setdefault(one["stars"] or one["link"] or one["tag"], []).append(
            one["a"] or one["b"] or one["c"]
        )
    return found


def enclosed(sources, references, translations):
    """A span counts where the reference has as many of its kind as the source. It is right from 50 chrF."""
    for name, same in ("left as they are", True), ("translated", False):
        scores = []
        for source, reference, ours in zip(
            *(map(spans, side) for side in (sources, references, translations)), strict=True
        ):
            for kind in (kind for kind in source if len(source[kind]) == len(reference.get(kind, ()))):
                for wanted in (one for one in reference[kind] if (one in source[kind]) == same):
                    scores.append(
                        max((sentence_chrf(one, [wanted]).score for one in ours.get(kind, ())), default=0)
                    )
        right = sum(score >= 50 for score in scores)
        print(
            f"Spans that the reference has {name}: {right} of {len(scores)} right, "
            f"mean chrF {sum(scores) / max(len(scores), 1):.1f}"
        )


def main():
    results = Path(sys.argv[1])
    test = json.loads((results / "corpus/sets/test.json").read_bytes())
    translations = (results / "systems/baseline/test.txt").read_text(encoding="utf-8").split("\n")[:-1]
    enclosed(test["source"], test["references"][0], translations)
    if len(sys.argv) > 2:
        wrapped(Translator(results / "systems/baseline"), test["source"], test["references"][0])


if __name__ == "__main__":
    main()
