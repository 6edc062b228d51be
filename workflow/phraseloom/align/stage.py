"""The alignment stage: tokenised text in, links out.

A large corpus is cut into blocks, and read twice. First each block is trained alone, and its expected links
are stored. Then each is trained again beside the sum of the others' counts, and gives its links.
"""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from phraseloom.align.block import align_text, count_text
from phraseloom.align.counts import Shared
from phraseloom.align.gold import LinkScores, read_gold, score_links
from phraseloom.align.links import link_lines, read_links
from phraseloom.align.settings import AlignSettings
from phraseloom.align.symmetrize import grow_diag_final_and
from phraseloom.errors import UserError
from phraseloom.files import (
    PathLike,
    atomic,
    check_output,
    read_record,
    write_bytes,
    write_record,
    write_text,
)
from phraseloom.ids.blocks import Blocks, even_bounds
from phraseloom.ids.vocabulary import Text, check_line_counts
from phraseloom.progress import log
from phraseloom.settings import warn_of_idle
from phraseloom.shards import WHOLE, Shard
from phraseloom.spill import scratch_folder

LONGEST_SENTENCE = 5_000

SHARD_FILE = "shard.json"
SHARD_FORMAT = "share of links", 1
COUNTS_FORMAT = "share of link counts", 1


class _ParallelBlocks:
    """Parallel text in blocks, which depend on the text and the settings alone."""

    def __init__(self, source: PathLike, target: PathLike, settings: AlignSettings, threads: int) -> None:
        warn_of_idle(settings)
        self.files, self.settings, self.threads = Blocks([source, target]), settings, threads
        self.files.require_text(2)
        for path, words in zip(self.files.paths, self.files.words, strict=True):
            if words.max() > LONGEST_SENTENCE:
                raise UserError(
                    f"has more than {LONGEST_SENTENCE:,} words. Put one sentence on each line.",
                    path,
                    int(words.argmax()) + 1,
                )
        self.bounds = even_bounds(self.files.words[0] * self.files.words[1], math.ceil(settings.block * 1e6))
        self.blocks = len(self.bounds) - 1
        # Tells this text's counts from another's.
        self.origin = {
            "lengths": zlib.crc32(np.concatenate(self.files.words).data),
            "settings": asdict(settings),
        }

    def _read(self, doing: str, shard: Shard) -> Iterator[tuple[int, list[Text]]]:
        for number, _, texts in self.files.read(self.bounds, shard):
            if self.blocks > 1:
                log.info("%s block %d of %d.", doing, number + 1, self.blocks)
            yield number, texts

    def count(self, folder: Path, shard: Shard) -> None:
        """Store the counts of the shard's blocks. A single block needs none."""
        numbers = list(filter(shard.takes, range(self.blocks)))
        write_record(folder / SHARD_FILE, *COUNTS_FORMAT, {"origin": self.origin, "blocks": numbers})
        if self.blocks > 1:
            from phraseloom.align.sharing import write_counts  # it imports Arrow, which one block can spare

            for number, (source, target) in self._read("Counting links in", shard):
                write_counts(count_text(source, target, self.settings, self.threads), number, folder)

    def _check(self, counts: Sequence[Path]) -> None:
        missing = set(range(self.blocks))
        for folder in counts:
            record = read_record(folder / SHARD_FILE, *COUNTS_FORMAT)
            if record.get("origin") != self.origin:
                raise UserError(
                    "is not from this text and these settings. Make it again with `phraseloom count-links`.",
                    folder,
                )
            missing -= set(record["blocks"])
        if missing:
            raise UserError(
                f"the counts lack block {min(missing) + 1} of {self.blocks}. "
                "Give --counts once for each shard of `phraseloom count-links`."
            )

    def _lines(self, texts: Sequence[Text], shared: Shared | None) -> bytes:
        return link_lines(align_text(texts[0], texts[1], self.settings, self.threads, shared)).encode()

    def links(
        self, output: PathLike, shard: Shard, counts: Sequence[Path] = ()
    ) -> Iterator[tuple[int, bytes]]:
        """Each block's number and lines of links. Without `counts`, all blocks are counted here."""
        if counts:
            self._check(counts)
        if self.blocks == 1:
            yield from ((number, self._lines(texts, None)) for number, texts in self._read("Aligning", shard))
            return
        from phraseloom.align.sharing import Sums

        with scratch_folder(output) as scratch:
            if not counts:
                self.count(scratch / "counts", WHOLE)
            sums = Sums(counts or [scratch / "counts"], scratch, self.settings.memory_mb)
            for number, texts in self._read("Aligning", shard):
                yield number, self._lines(texts, partial(sums.summed, number))


def align_files(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    settings: AlignSettings | None = None,
    threads: int = 1,
    gold: PathLike | None = None,
) -> LinkScores | None:
    """Align two tokenised files, and write a line of `i-j` links for each sentence pair.

    With `gold`, the true links of the first lines, returns how well those lines were aligned.
    """
    truth = read_gold(gold, source, target) if gold else []
    check_output(output, inputs=[source, target])
    first: list[str] = []
    with write_bytes(output) as stream:
        for _, lines in _ParallelBlocks(source, target, settings or AlignSettings(), threads).links(
            output, WHOLE
        ):
            stream.write(lines)
            first += lines.decode().split("\n", len(truth) - len(first))[:-1]
    return score_links(first, truth) if truth else None


def count_shard(
    source: PathLike, target: PathLike, output: PathLike, settings: AlignSettings, threads: int, shard: Shard
) -> None:
    """Write a folder with the expected links of the shard's blocks."""
    with atomic(output, COUNTS_FORMAT[0], [source, target]) as folder:
        _ParallelBlocks(source, target, settings, threads).count(folder, shard)


def align_shard(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    settings: AlignSettings,
    threads: int,
    shard: Shard,
    counts: Sequence[PathLike] = (),
) -> None:
    """Write a folder with a file of links for each of the shard's blocks.

    `counts` are the folders that `count_shard` wrote, of all shards. They save time, and change no link.
    """
    with atomic(output, SHARD_FORMAT[0], [source, target, *counts]) as folder:
        write_record(folder / SHARD_FILE, *SHARD_FORMAT, {})
        corpus = _ParallelBlocks(source, target, settings, threads)
        for number, lines in corpus.links(output, shard, list(map(Path, counts))):
            (folder / f"{number:06}.links").write_bytes(lines)


def gather_links(shards: Sequence[PathLike], output: PathLike) -> None:
    """Join the folders that `align_shard` wrote."""
    blocks = sorted(
        (block for shard in shards for block in Path(shard).glob("*.links")), key=lambda p: p.name
    )
    with write_bytes(output) as stream:
        stream.writelines(block.read_bytes() for block in blocks)


def symmetrize(forward: PathLike, reverse: PathLike, output: PathLike) -> None:
    """Merge two link files, both written source first, by grow-diag-final-and."""
    first, second = read_links(forward), read_links(reverse)
    check_line_counts(forward, len(first.offsets) - 1, reverse, len(second.offsets) - 1)
    write_text(output, link_lines(grow_diag_final_and(first, second)))
