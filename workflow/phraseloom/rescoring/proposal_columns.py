"""The table's other columns for pairs that were never extracted, estimated from those that were."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseloom.arrays import Floats, Ints, float_sums, ranges, starts_of
from phraseloom.neural.data.sources import words_in
from phraseloom.phrases.table import COUNT_COLUMNS, REORDERING_COLUMNS, SCORE_COLUMNS, SIDES

UNSEEN_COUNT = 0.5  # the most that a pair nobody has seen counts for
LEXICAL_FLOOR = 1e-4  # the probability of a word that no word of the other phrase is known to translate
SMALLEST = 1e-30


class LinkCandidates(NamedTuple):
    """For each word on one side of each pair, its candidates: every word on the other side, in order."""

    words: pa.Array  # [candidates] the word that is explained
    given: pa.Array  # [candidates] the word that might explain it
    choices: Ints  # [words] candidates for each word
    lengths: Ints  # [pairs] words in each pair


def _link_candidates(explained: pa.ChunkedArray, given: pa.ChunkedArray) -> LinkCandidates:
    words, others = (pc.list_flatten(pc.split_pattern(side, " ")) for side in (explained, given))
    lengths, other_lengths = words_in(explained), words_in(given)
    choices = np.repeat(other_lengths, lengths)
    candidates = ranges(np.repeat(starts_of(other_lengths), lengths), choices)
    return LinkCandidates(
        words.take(np.repeat(np.arange(len(words)), choices)), others.take(candidates), choices, lengths
    )


def pair_keys(first: pa.ChunkedArray, second: pa.ChunkedArray) -> pa.ChunkedArray:
    """One string for each pair; no phrase holds a line end."""
    return pc.binary_join_element_wise(first, second, pa.scalar("\n", first.type))


def _look_up(
    keys: pa.ChunkedArray, known: pa.ChunkedArray, values: pa.ChunkedArray, default: float
) -> Floats:
    return values.take(pc.index_in(keys, known)).fill_null(default).to_numpy()


def _lexical(new: pa.Table, table: pa.Table, side: str, other: str) -> tuple[Floats, Ints]:
    """Each pair's `lex(side | other)`, from the table's one-word pairs; and each word's best link, or -1."""
    single = table.filter((words_in(table["source"]) == 1) & (words_in(table["target"]) == 1))
    pairs = _link_candidates(new[side], new[other])
    keys, known = pair_keys(pairs.words, pairs.given), pair_keys(single[side], single[other])
    probability = _look_up(keys, known, single[f"lex_{side}_given_{other}"], 0)
    word, first = np.repeat(np.arange(len(pairs.choices)), pairs.choices), starts_of(pairs.choices)
    best = np.lexsort((-probability, word))[first]
    scores = np.exp(float_sums(np.log(probability[best].clip(min=LEXICAL_FLOOR)), pairs.lengths))
    return scores, np.where(probability[best] > 0, best - first, -1)


def _alignments(links: Ints, lengths: Ints) -> list[str]:
    """`i-j` links, from each target word's source position."""
    positions = links.tolist()
    return [
        " ".join(f"{i}-{j}" for j, i in enumerate(positions[start : start + length]) if i >= 0)
        for start, length in zip(starts_of(lengths).tolist(), lengths.tolist(), strict=True)
    ]


def _translation_columns(new: pa.Table, table: pa.Table, score: Floats) -> dict[str, object]:
    """The four scores and the counts, as if each pair had been seen as often as the network expects."""
    seen = {
        side: _look_up(new[side], table[side], table[f"{side}_count"], 0)
        if f"{side}_count" in table.column_names
        else np.zeros(len(new), np.int64)
        for side in SIDES
    }
    expected = np.minimum(np.exp(score) * np.maximum(seen["source"], 1), UNSEEN_COUNT)
    lex_source, _ = _lexical(new, table, "source", "target")
    lex_target, links = _lexical(new, table, "target", "source")
    scores = [expected / (seen["target"] + 1), lex_source, expected / (seen["source"] + 1), lex_target]
    return {
        **{name: values.clip(min=SMALLEST) for name, values in zip(SCORE_COLUMNS, scores, strict=True)},
        **{f"{side}_count": seen[side] for side in SIDES},
        "alignment": _alignments(links, words_in(new["target"])),
    }


def constants_of(blocks: Iterable[pa.Table]) -> dict[str, pa.Scalar]:
    """For a table's columns: no count, the mean reordering, the lowest of any other score, and no text."""
    summaries: dict[str, list[tuple[float, int, float]]] = defaultdict(list)
    constants = {}
    for block in blocks:
        for name, column in zip(block.column_names, block.columns, strict=True):
            constants[name] = pa.scalar(0) if name in COUNT_COLUMNS else pa.scalar(None, column.type)
            if name not in COUNT_COLUMNS and pa.types.is_floating(column.type) and pc.count(column).as_py():
                summaries[name].append(
                    (pc.sum(column).as_py(), pc.count(column).as_py(), pc.min(column).as_py())
                )
    for name, parts in summaries.items():
        sums, counts, lowest = zip(*parts, strict=True)
        constants[name] = pa.scalar(sum(sums) / sum(counts) if name in REORDERING_COLUMNS else min(lowest))
    return constants


def complete(new: pa.Table, table: pa.Table, name: str, constants: Mapping[str, pa.Scalar]) -> pa.Table:
    """`new`, which has `source`, `target` and the network's column `name`, with every column of `table`.

    `constants` are the whole table's. `table` need only hold its one-word pairs and a row for each phrase.
    """
    columns = {column: new[column] for column in new.column_names}
    if len(new) and set(SCORE_COLUMNS) <= set(table.column_names):
        columns |= _translation_columns(new, table, new[name].to_numpy().astype(float))
    filled = {
        column: columns[column] if column in columns else pa.repeat(constants[column], len(new))
        for column in table.column_names
    }
    return pa.table(filled).cast(table.schema, safe=False)
