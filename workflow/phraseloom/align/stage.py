"""The alignment stage: tokenised text in, links out."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from phraseloom.align.agreement import align_jointly
from phraseloom.align.cells import number_cells
from phraseloom.align.diagonal import align_direction
from phraseloom.align.gold import LinkScores, read_gold, score_links
from phraseloom.align.links import Links, link_text, read_links, take_links, write_links
from phraseloom.align.settings import AlignSettings
from phraseloom.align.symmetrize import grow_diag_final_and
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, check_output, write_bytes, write_record
from phraseloom.ids.blocks import Blocks, even_bounds
from phraseloom.ids.vocabulary import Text, check_line_counts
from phraseloom.kernels import thread_map
from phraseloom.progress import log
from phraseloom.settings import warn_of_idle
from phraseloom.shards import WHOLE, Shard

LONGEST_SENTENCE = 5_000

SHARD_FORMAT = "share of links", 1


def align_text(source: Text, target: Text, settings: AlignSettings, threads: int = 1) -> Links:
    """Merged links of both directions.

    A repeated sentence pair is trained on once. It is no new evidence about its words, and so the
    phrase pairs of a corpus do not depend on how often its sentences recur.
    """
    first_seen: dict[tuple[str, str], int] = {}
    pairs = zip(source.lines(), target.lines(), strict=True)
    firsts = [first_seen.setdefault(pair, number) for number, pair in enumerate(pairs)]
    distinct, original = np.unique(firsts, return_inverse=True)
    source, target = source.take(distinct), target.take(distinct)
    cells = number_cells(source, target)
    if not len(cells.pair):
        nothing = np.zeros(0, np.int32)
        return Links(nothing, nothing, np.zeros(len(original) + 1, np.int64))
    if settings.model == "hmm":
        forward, backward = align_jointly(source, target, cells, settings, threads)
    else:
        forward, backward = thread_map(
            lambda reverse: align_direction(source, target, cells, reverse, settings), (False, True), threads
        )
    return take_links(grow_diag_final_and(forward, backward), original)


def _aligned_blocks(
    source: PathLike, target: PathLike, settings: AlignSettings, threads: int, shard: Shard
) -> Iterator[tuple[int, bytes]]:
    """Each block's number and lines of links. The blocks depend on the text and the settings alone."""
    warn_of_idle(settings)
    files = Blocks([source, target])
    files.require_text(2)
    for path, words in zip(files.paths, files.words, strict=True):
        if words.max() > LONGEST_SENTENCE:
            raise UserError(
                f"has more than {LONGEST_SENTENCE:,} words. Put one sentence on each line.",
                path,
                int(words.argmax()) + 1,
            )
    bounds = even_bounds(files.words[0] * files.words[1], math.ceil(settings.block * 1e6))
    for number, _, (sources, targets) in files.read(bounds, shard):
        if len(bounds) > 2:
            log.info("Aligning block %d of %d.", number + 1, len(bounds) - 1)
        lines = link_text(align_text(sources, targets, settings, threads)).lines()
        yield number, "".join(f"{line}\n" for line in lines).encode()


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
        for _, lines in _aligned_blocks(source, target, settings or AlignSettings(), threads, WHOLE):
            stream.write(lines)
            first += lines.decode().split("\n", len(truth) - len(first))[:-1]
    return score_links(first, truth) if truth else None


def align_shard(
    source: PathLike, target: PathLike, output: PathLike, settings: AlignSettings, threads: int, shard: Shard
) -> None:
    """Write a folder with a file of links for each of the shard's blocks."""
    with atomic(output, SHARD_FORMAT[0], [source, target]) as folder:
        write_record(folder / "shard.json", *SHARD_FORMAT, {})
        for number, lines in _aligned_blocks(source, target, settings, threads, shard):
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
    write_links(grow_diag_final_and(first, second), output)
