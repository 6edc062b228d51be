"""Word links, and their files: a line of zero-based `i-j` pairs for each sentence, source first."""

import re
from typing import NamedTuple

import numpy as np

from phraseloom.arrays import Ints, offsets_of, owners, ranges
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text, read_text

_LINK = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")


class Links(NamedTuple):
    """Links of many sentences. Positions count from the start of their sentence."""

    source: Ints
    target: Ints
    offsets: Ints


def take_links(links: Links, sentences: Ints) -> Links:
    lengths = np.diff(links.offsets)[sentences]
    chosen = ranges(links.offsets[sentences], lengths)
    return Links(links.source[chosen], links.target[chosen], offsets_of(lengths))


def _line_of(offsets: Ints, link: int) -> int:
    return int(np.searchsorted(offsets, link, side="right"))


def read_links(path: PathLike) -> Links:
    return parse_links(read_text(path), path)


def parse_links(text: Text, path: PathLike, first: int = 0) -> Links:
    """The links in `text`, which follows `first` lines of the file `path`."""
    ends = np.empty((2, len(text.vocabulary)), np.int32)
    for index, word in enumerate(text.vocabulary):
        match = _LINK.fullmatch(word)
        if not match:
            line = first + _line_of(text.offsets, int(np.argmax(text.words == index)))
            raise UserError(f"'{word}' is not a link. Write links as `i-j`, such as `0-0 1-2`.", path, line)
        ends[:, index] = int(match[1]), int(match[2])
    return Links(ends[0][text.words], ends[1][text.words], text.offsets)


def check_inside(links: Links, source: Text, target: Text, path: PathLike, first: int = 0) -> None:
    """Refuse links that point beyond their sentences."""
    sentence = owners(links.offsets)
    outside = (links.source >= source.lengths[sentence]) | (links.target >= target.lengths[sentence])
    if outside.any():
        link = int(np.argmax(outside))
        raise UserError(
            f"link {links.source[link]}-{links.target[link]} lies outside its sentences of "
            f"{source.lengths[sentence[link]]} and {target.lengths[sentence[link]]} words. "
            "Links count from 0, source first, on the same tokenised text.",
            path,
            first + int(sentence[link]) + 1,
        )


def link_text(links: Links) -> Text:
    """The links as `i-j` words."""
    width = int(links.target.max(initial=0)) + 1
    codes = links.source.astype(np.int64) * width + links.target
    used = np.bincount(codes) > 0
    vocabulary = [f"{code // width}-{code % width}" for code in np.flatnonzero(used).tolist()]
    return Text(vocabulary, (np.cumsum(used) - 1)[codes], links.offsets)


def link_lines(links: Links) -> str:
    """The content of a file of links."""
    return "".join(f"{line}\n" for line in link_text(links).lines())
