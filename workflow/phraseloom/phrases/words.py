"""Word translation probabilities of a corpus that is read in blocks: counted, summed, and looked up."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Floats, Ints
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.boxes import Grid
from phraseloom.phrases.counting import linked_words
from phraseloom.phrases.table import table_writer
from phraseloom.spill import batches, database, parquet

# `side` is the predicted one, 0 for the source. The empty string stands for NULL.
_KEYS = [("side", pa.int8()), ("given", pa.string()), ("predicted", pa.string())]
COUNTS = pa.schema([*_KEYS, ("count", pa.int64())])
PROBABILITIES = pa.schema([*_KEYS, ("probability", pa.float64())])


def _spelled(sides: Sequence[Text], side: int, given: Ints, predicted: Ints) -> list[pa.Array]:
    return [
        pa.array(np.full(len(given), side, np.int8)),
        pa.array(["", *sides[1 - side].vocabulary], pa.string()).take(given + 1),
        pa.array(sides[side].vocabulary, pa.string()).take(predicted),
    ]


def write_probabilities(
    blocks: Iterable[tuple[Sequence[Text], Grid]],
    output: PathLike,
    scratch: Path,
    memory_mb: int,
    threads: int,
) -> None:
    """Write w(predicted | given) in both directions, as relative frequencies of links."""
    with table_writer(counts := scratch / "word counts.parquet", COUNTS) as writer:
        for sides, grid in blocks:
            ends = grid.link_source, grid.link_target
            for side in range(2):
                pairs = linked_words(sides[side].words, sides[1 - side].words, ends[side], ends[1 - side])
                columns = [*_spelled(sides, side, pairs.given, pairs.predicted), pairs.counts]
                writer.write_table(pa.table(columns, schema=COUNTS))
    query = f"""
        WITH pairs AS (
            SELECT side, given, predicted, sum(count)::DOUBLE AS count FROM {parquet(counts)} GROUP BY ALL
        ),
        uses AS (  -- a word's links, and its occurrences without one
            SELECT side, given, count FROM pairs
            UNION ALL SELECT 1 - side, predicted, count FROM pairs WHERE given = ''
        )
        SELECT side, given, predicted, count / total AS probability
        FROM pairs JOIN (SELECT side, given, sum(count) AS total FROM uses GROUP BY ALL) USING (side, given)
    """
    with database(scratch, memory_mb, threads) as connection, table_writer(output, PROBABILITIES) as writer:
        for batch in batches(connection, query):
            writer.write_batch(batch.cast(PROBABILITIES))


def look_up(
    path: PathLike,
    scratch: Path,
    memory_mb: int,
    sides: Sequence[Text],
    side: int,
    given: Ints,
    predicted: Ints,
) -> Floats:
    """The probabilities that `write_probabilities` stored for some pairs of a block's word ids."""
    wanted = pa.table(
        [*_spelled(sides, side, given, predicted), np.arange(len(given))], [*COUNTS.names[:-1], "place"]
    )
    with database(scratch, memory_mb) as connection:
        connection.register("wanted", wanted)
        query = f"SELECT probability FROM {parquet(path)} NATURAL JOIN wanted ORDER BY place"
        found = connection.execute(query).fetchnumpy()["probability"]
    if len(found) != len(given):
        raise UserError(
            "is not from this text and these links. Make it again with `phraseloom count-words`.", path
        )
    return np.asarray(found)
