"""The data behind the paper's five analyses. `Analysis` describes the record; phrases in it are tokenised."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from phraseloom.analysis.gates import measure_units
from phraseloom.arrays import Floats, Ints
from phraseloom.files import write_record
from phraseloom.neural.data.pairs import open_scored_table, require_columns
from phraseloom.neural.data.sources import frequent_sources, source_phrases
from phraseloom.neural.devices import torch_threads
from phraseloom.neural.run.generation import best_targets
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.neural.run.vectors import phrase_vectors, unit_length, word_vectors
from phraseloom.phrases.table import open_pairs, read_blocks
from phraseloom.progress import log

KIND, VERSION = "analysis", 1
TABLE_SCORE = "p_target_given_source"
LONG = 4  # words in a long phrase, as in the paper
EXAMPLES, BEST, GENERATED, BEAM = 8, 3, 5, 50
MOST_ROWS = 2_500_000
SCATTER_POINTS, MAP_POINTS, GATE_PHRASES = 4000, 2000, 1000


class ScoredTarget(TypedDict):
    target: str
    table: float | None  # the table's log p(target | source); None for a pair that it lacks
    network: float  # the network's


class LongPhrase(TypedDict):
    """A long source phrase, for analyses 1 and 3. Lists are best first."""

    source: str
    group: Literal["frequent", "rare"]
    count: int
    by_table: list[ScoredTarget]
    by_network: list[ScoredTarget]  # the table's targets again, ranked by the network
    generated: list[ScoredTarget]  # by beam search, without the table


class Scatter(TypedDict):
    """Analysis 2: parallel lists for a random sample of the pairs. Scores are natural logs."""

    source: list[str]
    target: list[str]
    table: list[float]
    network: list[float]
    correlation: float | None  # Pearson's, over the whole table, or over the sample of a large one


class Map(TypedDict):
    """Analysis 4: parallel lists of the most frequent words or phrases, placed by Barnes-Hut t-SNE."""

    text: list[str]
    x: list[float]
    y: list[float]


class Units(TypedDict):
    """Analysis 5: parallel lists over the encoder's units, as `gates.py` measures them.

    A reset gate that is used often has a low mean. So the paper's claim is that both correlations are
    positive. The gates' entries are None for a unit that has none.
    """

    unit: str
    phrases: int
    length: int  # symbols in each of those phrases, and so the longest possible span
    span: list[float]
    reset: list[float] | None
    update: list[float] | None
    reset_correlation: float | None  # Pearson's, with the span
    update_correlation: float | None


class Analysis(TypedDict):
    name: str  # the network's column
    pairs: int
    long_words: int  # the fewest words in a long phrase: 4, unless the table has no such phrase
    examples: list[LongPhrase]
    scatter: Scatter
    source_words: Map
    target_words: Map
    phrases: Map
    units: Units


def _rounded(values: Floats) -> list[float]:
    return np.round(values.astype(float), 4).tolist()


def _correlation(x: Floats, y: Floats) -> float | None:
    return round(float(np.corrcoef(x, y)[0, 1]), 4) if np.ptp(x) > 0 and np.ptp(y) > 0 else None


def _sample(size: int, most: int, random: np.random.Generator) -> Ints:
    return np.sort(random.choice(size, min(size, most), replace=False))


def _example(
    scores: pa.Table, scorer: TrainedScorer, phrase: dict, group: Literal["frequent", "rare"]
) -> LongPhrase:
    rows = scores.filter(pc.equal(scores["source"], phrase["source"])).drop_columns(["source"])
    in_table = dict(zip(rows["target"].to_pylist(), rows["table"].to_pylist(), strict=True))
    (found,) = best_targets(scorer, [phrase["source"]], BEAM, max_words=2 * phrase["words"] + 2)
    return LongPhrase(
        source=phrase["source"],
        group=group,
        count=phrase["count"],
        by_table=rows.sort_by([("table", "descending")])[:BEST].to_pylist(),
        by_network=rows.sort_by([("network", "descending")])[:BEST].to_pylist(),
        generated=[
            ScoredTarget(target=text, table=in_table.get(text), network=score)
            for text, score in found[:GENERATED]
        ],
    )


def _examples(
    scores: pa.Table, long: pa.Table, scorer: TrainedScorer, random: np.random.Generator
) -> list[LongPhrase]:
    """The most frequent long phrases, and some of the rarest, preferring those with targets to rank."""
    rankable = long.filter(pc.greater_equal(long["targets"], BEST))
    phrases = rankable if len(rankable) >= 2 * EXAMPLES else long
    split = min(EXAMPLES, (len(phrases) + 1) // 2)
    frequent, others = phrases[:split], phrases[split:]
    rare = others.take(random.permutation(len(others))).sort_by("count")[:EXAMPLES]
    return [
        *(_example(scores, scorer, phrase, "frequent") for phrase in frequent.to_pylist()),
        *(_example(scores, scorer, phrase, "rare") for phrase in rare.to_pylist()),
    ]


def _scatter(scores: pa.Table, random: np.random.Generator) -> Scatter:
    points = scores.take(_sample(len(scores), SCATTER_POINTS, random))
    return Scatter(
        source=points["source"].to_pylist(),
        target=points["target"].to_pylist(),
        table=points["table"].to_pylist(),
        network=points["network"].to_pylist(),
        correlation=_correlation(scores["table"].to_numpy(), scores["network"].to_numpy()),
    )


def _map(texts: Sequence[str], vectors: Floats, seed: int) -> Map:
    vectors = unit_length(vectors).astype(float)
    if len(np.unique(vectors, axis=0)) < 5 or vectors.shape[1] < 2:  # too few for neighbourhoods
        places = np.pad(vectors, [(0, 0), (0, 1)])[:, :2]
    else:
        from openTSNE import TSNE

        log.info("Drawing a map of %s words or phrases.", f"{len(texts):,}")
        # One thread, as more would make the map depend on their number.
        tsne = TSNE(
            perplexity=min(30, (len(texts) - 1) / 3),
            negative_gradient_method="bh",
            neighbors="exact",
            n_iter=400,
            random_state=seed,
        )
        places = np.asarray(tsne.fit(vectors))
    return Map(text=list(texts), x=_rounded(places[:, 0]), y=_rounded(places[:, 1]))


def _word_map(scorer: TrainedScorer, side: str, seed: int) -> Map:
    words = scorer.network.vocabularies[side].words[:MAP_POINTS]
    return _map(words, word_vectors(scorer, words, side), seed)


def _units(scorer: TrainedScorer, phrases: pa.ChunkedArray, random: np.random.Generator) -> Units:
    network = scorer.encoder_decoder()
    encoded = network.vocabularies["source"].encode(
        phrases.take(_sample(len(phrases), 20 * GATE_PHRASES, random))
    )
    frequency = np.bincount(encoded.lengths)
    width = int(np.flatnonzero(frequency >= frequency.max() / 4)[-1])  # the longest length that is common
    rows = random.permutation(np.flatnonzero(encoded.lengths == width))[:GATE_PHRASES]
    source = encoded.take(rows).flat().reshape(-1, width)
    replacements = random.permutation(source[:, :-1].ravel()).reshape(len(rows), -1)
    tensors = (
        torch.tensor(ids, dtype=torch.int64, device=scorer.runner.hardware.device)
        for ids in (source, replacements)
    )
    with torch_threads(1):
        measures = measure_units(network.encoder, *tensors)
    span = measures.span.cpu().numpy()
    reset, update = (gate.cpu().numpy() for gate in measures.gates) if measures.gates else (None, None)
    return Units(
        unit=network.settings.unit,
        phrases=len(rows),
        length=width - 1,
        span=_rounded(span),
        reset=None if reset is None else _rounded(reset),
        update=None if update is None else _rounded(update),
        reset_correlation=None if reset is None else _correlation(span, reset),
        update_correlation=None if update is None else _correlation(span, update),
    )


def _rows(table: Path, name: str) -> pa.Table:
    """The table; of a large one, the most frequent long sources and a random share of the others."""
    file = open_scored_table(table, name)
    columns = [
        c for c in ("source", "target", "source_count", TABLE_SCORE, name) if c in file.schema_arrow.names
    ]
    blocks, one_in = read_blocks(table, columns), -(-file.metadata.num_rows // MOST_ROWS)
    if one_in == 1:
        return pa.Table.from_batches(blocks)
    from phraseloom.ids.arrow import hash_texts

    frequent = pa.array(frequent_sources(read_blocks(table, columns), MAP_POINTS, LONG), pa.string())
    return pa.concat_tables(
        block.filter(pc.or_(pc.is_in(block["source"], frequent), hash_texts(block["source"]) % one_in == 0))
        for block in map(pa.table, blocks)
    )


def analyse(
    model: Path,
    table: Path,
    output: Path,
    name: str = "rnn",
    seed: int = 1,
    threads: int | None = None,
    device: str = "auto",
) -> None:
    """Write the `Analysis` of an encoder-decoder and the table that it scored."""
    require_columns(
        open_pairs(table), [TABLE_SCORE], table, "Give a phrase table with the usual four scores."
    )
    rows, scorer = _rows(table, name), TrainedScorer(model, threads, device)
    logs = {"table": np.log(rows[TABLE_SCORE].to_numpy().clip(min=1e-37)), "network": rows[name].to_numpy()}
    scores = pa.table(
        {"source": rows["source"], "target": rows["target"]}
        | {key: np.round(values.astype(float), 4) for key, values in logs.items()}
    )
    phrases = source_phrases(rows)
    long_words = min(LONG, pc.max(phrases["words"]).as_py())
    long = phrases.filter(pc.greater_equal(phrases["words"], long_words))
    mapped, random = long["source"][:MAP_POINTS].to_pylist(), np.random.default_rng(seed)
    analysis = Analysis(
        name=name,
        pairs=open_pairs(table).metadata.num_rows,
        long_words=long_words,
        examples=_examples(scores, long, scorer, random),
        scatter=_scatter(scores, random),
        source_words=_word_map(scorer, "source", seed),
        target_words=_word_map(scorer, "target", seed),
        phrases=_map(mapped, phrase_vectors(scorer, mapped), seed),
        units=_units(scorer, long["source"], random),
    )
    write_record(output, KIND, VERSION, analysis)
