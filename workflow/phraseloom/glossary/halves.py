"""Finding the pairs in which one side is half of a term, such as `security` for `Sicherheitsgründen`.

The other half, `reasons`, was aligned to nothing, so the table has the pair with it as often as without.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.glossary.forms import Pair
from phraseloom.phrases.table import open_pairs

_NEARLY_ALWAYS = 0.8
_STEM = 4  # letters by which a word is known in any of its forms


def _either_word(phrase: str) -> Iterator[tuple[str, str]]:
    """Each word of a two-word phrase, with the other."""
    if phrase.count(" ") == 1:
        first, second = phrase.split(" ")
        yield from ((first, second), (second, first))


def halves(path: Path, counts: Mapping[Pair, int], binds: Sequence[Callable[[str], bool]]) -> set[Pair]:
    """Those of the pairs in `counts` that nearly always lack the same word. `binds` tells a side's words."""
    phrases = [pa.array({pair[side] for pair in counts}, pa.large_string()) for side in (0, 1)]
    lacking: dict[Pair, Counter[str]] = defaultdict(Counter)
    for batch in open_pairs(path).iter_batches(columns=["source", "target", "count"]) if counts else ():
        for side in 0, 1:
            rows = batch.filter(pc.is_in(batch.column(1 - side).cast(pa.large_string()), phrases[1 - side]))
            for source, target, count in zip(*rows.to_pydict().values(), strict=True):
                for rest, word in _either_word((source, target)[side]):
                    pair = (source, rest) if side else (rest, target)
                    if pair in counts and pair[0] != pair[1] and binds[side](word):
                        lacking[pair][word[:_STEM].lower()] += count or 0
    return {
        pair
        for pair, words in lacking.items()
        if max(words.values()) >= max(_NEARLY_ALWAYS * counts[pair], 2)
    }
