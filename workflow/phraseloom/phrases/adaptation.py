"""One table of the user's text and the background, in which the user's pairs and words come first.

The probabilities of all the text are a prior for the user's own counts (Foster et al. 2010). So a phrase that
the user has often keeps their translations, and one that they lack has the background's.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.corpus.folder import PooledFolder
from phraseloom.files import PathLike, check_output
from phraseloom.phrases.extract import extract
from phraseloom.phrases.scores import SCHEMA
from phraseloom.phrases.settings import OUTSIDE, ExtractSettings
from phraseloom.phrases.table import write_blocks
from phraseloom.phrases.wording import WordCounts, Wording
from phraseloom.progress import log
from phraseloom.shards import MEMORY_MB
from phraseloom.spill import batches, database, parquet, scratch_folder
from phraseloom.text.lines import read_lines
from phraseloom.text.pipeline import TextPipeline

PRIOR = 2  # all the text counts as so many occurrences of a phrase in the user's
DISCOUNT = 0.7  # taken from each count there, since a pair that was seen once is often a wrong link
MOST_COUNTED = 200_000  # sentences of either text, for the wording

ADAPTED = SCHEMA.append(pa.field(OUTSIDE, pa.float32()))


def _word_counts(language: str, lines: Iterable[tuple[str, str, str]]) -> WordCounts:
    counts = WordCounts(language)
    for source, target, links in islice(lines, MOST_COUNTED):
        ends = (link.partition("-") for link in links.split())
        counts.add(source.split(" "), target.split(" "), [(int(i), int(j)) for i, _, j in ends])
    return counts


def _wording(text: PooledFolder, links: PathLike, own_lines: int) -> Wording:
    def lines(first: int, end: int | None) -> Iterator[tuple[str, str, str]]:
        return islice(zip(*map(read_lines, (text.source, text.target, links)), strict=True), first, end)

    language = TextPipeline.load(text.pipeline).source
    return Wording(
        _word_counts(language, lines(0, own_lines)), _word_counts(language, lines(own_lines, None))
    )


def _query(table: PathLike, own: PathLike) -> str:
    """The three counts become the user's own, which are zero for a pair that only the background has."""
    both, sources, targets = (f"coalesce({name}.count, 0)" for name in ("pairs", "sources", "targets"))
    prior = f"{PRIOR} * (everything.count - {DISCOUNT})"
    return f"""
        SELECT everything.* REPLACE (
            ({both} + {prior} / target_count) / ({targets} + {PRIOR}) AS p_source_given_target,
            ({both} + {prior} / source_count) / ({sources} + {PRIOR}) AS p_target_given_source,
            {both} AS count, {sources} AS source_count, {targets} AS target_count
        ), CASE WHEN pairs.count IS NULL THEN -1 ELSE 0 END AS {OUTSIDE}
        FROM {parquet(table)} AS everything
        LEFT JOIN (SELECT source, target, count FROM {parquet(own)}) AS pairs USING (source, target)
        LEFT JOIN (SELECT DISTINCT source, source_count AS count FROM {parquet(own)}) AS sources
            USING (source)
        LEFT JOIN (SELECT DISTINCT target, target_count AS count FROM {parquet(own)}) AS targets
            USING (target)
        ORDER BY everything.source, everything.target
    """


def _allowed(block: pa.RecordBatch, wording: Wording) -> pa.RecordBatch:
    rows = zip(*(block[name].to_pylist() for name in ("count", "source", "target")), strict=True)
    kept = [count or wording.allows(source.split(" "), target.split(" ")) for count, source, target in rows]
    return block.filter(np.array(kept, bool)).cast(ADAPTED)


def adapt_table(
    table: PathLike,
    text: PathLike,
    links: PathLike,
    own: PathLike,
    output: PathLike,
    settings: ExtractSettings | None = None,
    threads: int = 1,
    memory_mb: int = MEMORY_MB,
) -> None:
    """Write `table`, which is of the pooled `text` and its `links`, as the user's system needs it.

    The table of the user's text alone goes to `own`. A pair that is not in it is marked in the column
    `outside`, and is left out if it goes against their wording.
    """
    folder = PooledFolder(text)
    for path in own, output:
        check_output(path, inputs=[table, text, links])
    own_lines = sum(1 for _ in read_lines(folder.own.source))
    with scratch_folder(output) as scratch:
        own_links = "".join(f"{line}\n" for line in islice(read_lines(links), own_lines))
        if own_links.strip():
            (linked := Path(scratch, "links")).write_text(own_links)
            extract(folder.own.source, folder.own.target, linked, own, settings, threads, memory_mb)
        else:
            write_blocks([], SCHEMA, own)
        wording = _wording(folder, links, own_lines)
        with database(scratch, memory_mb, threads) as connection:
            blocks = (_allowed(block, wording) for block in batches(connection, _query(table, own)))
            rows = write_blocks(blocks, ADAPTED, output)
    terms, avoided = (f"{len(words):,}" for words in (wording.terms, wording.avoided))
    log.info(
        "Kept %s pairs, which follow your %s terms and lack %s words you avoid.", f"{rows:,}", terms, avoided
    )
