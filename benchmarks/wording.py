"""Whether systems keep the user's terms against a background, and keep negations, on a test set.

Terms and negations are found here by other means than the product's: co-occurrence, and word lists.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

from phraseloom import Translator, read_pairs

NEGATIONS = {
    "en": r"not|no|never|none|nothing|without|cannot|nor|neither|\w+n['’]t",
    "de": r"nicht\w*|nie|niemals|kein\w*|ohne|weder|nein",
    "pl": r"nie|nigdy|nic|bez|brak\w*|żad\w+|ani",
}
STEM, FEWEST, LEAST_DICE = 5, 3, 0.4


def words(text):
    return set(re.findall(r"[^\W\d_]{4,}", re.sub(r"%\(\w+\)\w|\{.*?\}|<.*?>", " ", text.lower())))


def stems(text):
    return {word[:STEM] for word in words(text)}


def usual_translations(pairs):
    """For each source word, the target stem with the highest Dice coefficient, if that is high."""
    sources, targets, both = Counter(), Counter(), defaultdict(Counter)
    for source, target in pairs:
        sources.update(ours := words(source))
        targets.update(theirs := stems(target))
        for word in ours:
            both[word].update(theirs)
    found = {}
    for word, counts in both.items():
        scored = [
            (2 * n / (sources[word] + targets[stem]), stem) for stem, n in counts.items() if n >= FEWEST
        ]
        if scored and max(scored)[0] >= LEAST_DICE:
            found[word] = max(scored)[1]
    return found


def is_negated(text, language):
    return bool(re.search(rf"(?i)\b({NEGATIONS[language]})\b", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="a folder with old/ and test.*, named for its language")
    parser.add_argument("systems", nargs="+")
    parser.add_argument("--background", help="the corpus whose terms are compared with those of old/")
    options = parser.parse_args()
    language = options.release.name
    test, rivals = list(read_pairs(options.release / "test", "en", language)), {}
    if options.background:
        corpora = options.release / "old", options.background
        own, other = (usual_translations(read_pairs(corpus, "en", language)) for corpus in corpora)
        rivals = {word: stem for word, stem in own.items() if other.get(word, stem)[:3] != stem[:3]}
    for system in options.systems:
        found = [best for best, *_ in Translator(system).nbest([source for source, _ in test], 1)]
        lines = [(source, reference, one) for (source, reference), one in zip(test, found, strict=True)]
        kept = [
            rivals[word] in stems(one.text)
            for source, reference, one in lines
            for word in words(source) & rivals.keys()
            if rivals[word] in stems(reference)
        ]
        flagged = [
            "negation" in one.flags
            for source, reference, one in lines
            if is_negated(source, "en") == is_negated(reference, language) != is_negated(one.text, language)
        ]
        print(
            f"{system}: the user's term in {sum(kept)} of {len(kept)} uses; a negation added or lost in "
            f"{len(flagged)} of {len(test):,} strings, of which {sum(flagged)} are flagged"
        )


if __name__ == "__main__":
    main()
