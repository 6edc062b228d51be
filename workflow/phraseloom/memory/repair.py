"""Repairing a close match: keep its target, and translate only what differs (Koehn and Senellart 2010)."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, starmap
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from phraseloom.memory.links import Linked, normal_form
from phraseloom.text.markup.style import ending_at, ending_of

TYPO = 0.85  # the similarity above which an unknown word is taken for a misspelling
SHORT = 7  # tokens
GAP = -1  # in place of the input token that a match's token equals


class Kept(NamedTuple):
    """Words of the match's target that stay."""

    tokens: tuple[str, ...]
    origins: tuple[int, ...]  # the input token that each translates, or GAP


class Hole(NamedTuple):
    """Input tokens to translate afresh."""

    start: int
    end: int


Template = tuple[Kept | Hole, ...]  # in the target's order


def _equals(tokens: Sequence[str], match: Linked, excluded: Container[int]) -> list[int]:
    """For each source token of the match, the input token that it equals, or GAP."""
    ours = ["" if at in excluded else normal_form(token) for at, token in enumerate(tokens)]
    equals = [GAP] * len(match.source)
    for block in LCSseq.opcodes(list(map(normal_form, match.source)), ours).as_matching_blocks():
        equals[block.a : block.a + block.size] = range(block.b, block.b + block.size)
    return equals


def _differences(equals: list[int], size: int) -> Iterator[tuple[range, Hole]]:
    """Each stretch of the match's source that differs, with the input tokens in its place."""
    theirs = ours = 0
    for at, equal in [*enumerate(equals), (len(equals), size)]:
        if equal != GAP:
            if at > theirs or equal > ours:
                yield range(theirs, at), Hole(ours, equal)
            theirs, ours = at + 1, equal + 1


def _widen(equals: list[int], match: Linked, size: int) -> bool:
    """Give up one more token, if some difference has no place of its own in the target."""
    for stretch, hole in _differences(equals, size):
        places = {place for at in stretch for place in match.links[at]}
        sharing = [
            at for at, equal in enumerate(equals) if equal != GAP and not places.isdisjoint(match.links[at])
        ]
        if not places and hole.end > hole.start:
            beside = [at for at in (stretch.stop, stretch.start - 1) if 0 <= at < len(equals)]
            sharing = sorted(beside, key=lambda at: not match.source[at].isalpha())
        if sharing:
            equals[sharing[0]] = GAP
            return True
    return False


def _template(equals: list[int], match: Linked, size: int) -> Template | None:
    while _widen(equals, match, size):
        pass
    if 2 * sum(equal != GAP for equal in equals) < size:
        return None
    origins = {
        place: equals[at] for at in range(len(equals)) if equals[at] != GAP for place in match.links[at]
    }
    removed: dict[int, Hole | None] = {}
    for stretch, hole in _differences(equals, size):
        places = sorted({place for at in stretch for place in match.links[at]} - removed.keys())
        runs: list[list[int]] = []
        for place in places:  # words with no link go too, if they stand between words that go
            if runs and origins.keys().isdisjoint(between := range(runs[-1][-1] + 1, place)):
                runs[-1] += [*between, place]
            else:
                runs.append([place])
        removed |= {place: None for run in runs for place in run if place not in removed}
        if hole.end > hole.start:
            if not runs:
                return None
            removed[next(place for place in max(runs, key=len))] = hole
    parts: list[Kept | Hole] = []
    for gone, group in groupby(range(len(match.target)), removed.__contains__):
        places = list(group)
        if gone:
            parts += filter(None, map(removed.get, places))
        else:
            parts.append(
                Kept(tuple(match.target[p] for p in places), tuple(origins.get(p, GAP) for p in places))
            )
    return tuple(parts)


def _is_count(token: str) -> bool:
    return token.isdecimal() or token in ("{zero}", "{one}", "{two}", "{few}", "{many}", "{other}")


@dataclass(frozen=True)
class Slight:
    """Tells the differences that change no translation: `e-mail` for `email`, a typo, a missing `the`."""

    particles: Container[str] = ()
    is_known: Callable[[str], bool] = bool

    def __call__(self, theirs: Sequence[str], ours: Sequence[str]) -> bool:
        if not (ours and theirs):
            return len(words := [*ours, *theirs]) == 1 and words[0] in self.particles
        before, after = ("".join(filter(str.isalnum, "".join(side).lower())) for side in (theirs, ours))
        if before == after or len(ours) > 1:
            return before == after != ""
        alike = before[:1] == after[:1] and Indel.normalized_similarity(before, after) > TYPO
        return alike and ours[0].isalpha() and not self.is_known(ours[0])


def _ending_apart(tokens: Sequence[str], match: Linked) -> tuple[Sequence[str], Linked, Template]:
    """Both without their final punctuation, if that differs, and the hole for the input's."""
    if ending_of(tokens) == ending_of(match.source):
        return tokens, match, ()
    ours, theirs, target = map(ending_at, (tokens, match.source, match.target))
    links = [[place for place in places if place < target] for places in match.links[:theirs]]
    rest = (Hole(ours, len(tokens)),) if ours < len(tokens) else ()
    return tokens[:ours], Linked(match.source[:theirs], match.target[:target], links), rest


def templates(
    tokens: Sequence[str], match: Linked, excluded: Container[int] = (), is_slight: Slight | None = None
) -> Iterator[Template]:
    """Ways to repair `match` for the input `tokens`, of which the `excluded` must be translated afresh.

    The first changes least. The second also gives up the word before each difference, which often agrees
    with it. Before both comes the whole target, if every difference `is_slight`.
    """
    tokens, match, ending = _ending_apart(tokens, match)
    equals = _equals(tokens, match, excluded)
    differences = list(_differences(equals, len(tokens)))
    changes = [(match.source[old.start : old.stop], tokens[new.start : new.end]) for old, new in differences]
    # In a short text every word counts: `Open it` is not `Open`.
    allowed = 1 + len(tokens) // 10 if len(tokens) >= SHORT or all(map(all, changes)) else 0
    if is_slight and not excluded and len(changes) <= allowed and all(starmap(is_slight, changes)):
        origins = {
            place: equal for equal, places in zip(equals, match.links, strict=True) for place in places
        }
        yield (
            Kept(tuple(match.target), tuple(origins.get(at, GAP) for at in range(len(match.target)))),
            *ending,
        )
    wider = list(equals)
    for stretch, _ in differences:
        if len(stretch) == 1 and _is_count(match.source[stretch.start]):  # the noun after it must agree
            if stretch.stop < len(equals) and match.source[stretch.stop].isalpha():
                equals[stretch.stop] = wider[stretch.stop] = GAP
        elif stretch.start and match.source[stretch.start - 1].isalpha():
            wider[stretch.start - 1] = GAP
    for one in [equals, wider] if wider != equals else [equals]:
        if template := _template(one, match, len(tokens)):
            yield (*template, *ending)
