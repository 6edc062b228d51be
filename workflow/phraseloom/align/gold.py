"""Scoring links against gold ones, by the alignment error rate of Och and Ney (2000)."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.text.lines import read_lines

_LINK = re.compile(r"([0-9]{1,6})([-pP?])([0-9]{1,6})")
Link = tuple[int, int]


class GoldLinks(NamedTuple):
    """Of one sentence pair. Every sure link is possible too."""

    sure: set[Link]
    possible: set[Link]


class LinkScores(NamedTuple):
    """Shares, from 0 to 1."""

    error_rate: float
    precision: float
    recall: float
    sentences: int


def _parse(line: str, path: PathLike, number: int) -> GoldLinks:
    links = GoldLinks(set(), set())
    for word in line.split():
        if not (match := _LINK.fullmatch(word)):
            raise UserError(
                f"'{word}' is not a link. Write a sure one as `0-1`, a possible one as `0p1`.", path, number
            )
        for kind in links if match[2] == "-" else links[1:]:
            kind.add((int(match[1]), int(match[3])))
    return links


def read_gold(path: PathLike, source: PathLike, target: PathLike) -> list[GoldLinks]:
    """The gold links of the first lines of two tokenised files, checked against them."""
    lines = [part for line in read_lines(path) for part in line.split("\r")]
    while lines and not lines[-1].strip():
        lines.pop()
    gold = [_parse(line, path, number) for number, line in enumerate(lines, 1)]
    if not any(links.sure for links in gold):
        raise UserError(
            "holds no sure link. Give a line of `i-j` links for each of the first sentences.", path
        )
    for end, text in enumerate((source, target)):
        lengths = [len(re.findall(r"[^ \t\r]+", line)) for line in islice(read_lines(text), len(gold))]
        if len(lengths) < len(gold):
            raise UserError(f"has more lines than {text}. Give the links of its first lines.", path)
        for number, (links, length) in enumerate(zip(gold, lengths, strict=True), 1):
            if any(link[end] >= length for link in links.possible):
                raise UserError(
                    f"has a link beyond the {length} words of that line in {text}. Links count from 0, "
                    "source first, and belong to the first lines of the text.",
                    path,
                    number,
                )
    return gold


def score_links(lines: Iterable[str], gold: list[GoldLinks]) -> LinkScores:
    """Score as many `lines` of links as there are gold ones."""
    proposed = sure = possible = 0
    for number, (truth, line) in enumerate(zip(gold, lines, strict=False), 1):
        own = _parse(line, "links", number).possible
        proposed += len(own)
        sure += len(own & truth.sure)
        possible += len(own & truth.possible)
    wanted = sum(len(truth.sure) for truth in gold)
    return LinkScores(
        1 - (sure + possible) / (proposed + wanted), possible / max(proposed, 1), sure / wanted, len(gold)
    )
