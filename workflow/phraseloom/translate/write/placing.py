"""Finding where a source's markup belongs in a translation, from the phrases that made it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import pairwise

from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.hypotheses import Hypothesis, Step
from phraseloom.text.marks import JOIN, SPACE, is_word, text_of
from phraseloom.text.markup.parse import MarkPair
from phraseloom.text.markup.patterns import find_positional
from phraseloom.text.markup.restore import Placement, Span
from phraseloom.text.markup.stand_ins import is_ordered
from phraseloom.translate.read.sources import Source, mark_edges


def find_anchors(source: Source, found: Hypothesis) -> dict[int, int] | None:
    """The target token of each slot and bracket: the first of its kind in the same phrase, or anywhere."""
    anchors = dict.fromkeys(source.anchors, -1)
    names = {text_of(source.tokens[at]) for at in anchors}
    spare: dict[str, deque[int]] = defaultdict(deque)
    for step, first in found.spans():
        waiting = [at for at in range(step.start, step.end) if at in anchors]
        for place in range(first, first + step.length):
            token = found.tokens[place]
            if not token.isalpha() and (name := text_of(token)) in names:
                own = next((at for at in waiting if text_of(source.tokens[at]) == name), None)
                if own is None:
                    spare[name].append(place)
                else:
                    anchors[own] = place
                    waiting.remove(own)
    for at in [at for at, place in anchors.items() if place < 0]:
        if not (left := spare[text_of(source.tokens[at])]):
            return None
        anchors[at] = left.popleft()
    ordered = [at for at, slot in source.parsed.slots.items() if is_ordered(slot)]
    return anchors | dict(zip(ordered, sorted(anchors[at] for at in ordered), strict=True))


def find_within(phrase: Sequence[str], target: Sequence[str], dictionary: Dictionary) -> Span | None:
    """Where the table's best translation of `phrase` that `target` holds stands in it."""
    bare = [token.strip(JOIN).lower() for token in target]
    for words in (*(entry.target for entry in dictionary(phrase)), phrase):
        wanted = [token.strip(JOIN).lower() for token in words]
        for start in range(len(bare) - len(wanted) + 1):
            if bare[start] == wanted[0] and bare[start : start + len(wanted)] == wanted:
                return start, start + len(wanted)
    return None


class _Placer:
    def __init__(
        self, source: Source, found: Hypothesis, anchors: dict[int, int], dictionary: Dictionary
    ) -> None:
        self.source, self.found, self.anchors, self.dictionary = source, found, anchors, dictionary
        self.anchored = set(anchors.values())
        self.step_at = {
            at: (step, first) for step, first in found.spans() for at in range(step.start, step.end)
        }

    def _share(self, step: Step, first: int, start: int, end: int) -> list[int]:
        """The target tokens of a phrase that translate the part `start:end` of its source."""
        places = list(range(first, first + step.length))
        if (start, end) == (step.start, step.end):
            return places
        words, target = self.source.tokens, self.found.tokens[first : first + step.length]
        foreign = {self.anchors.get(at) for at in (*range(step.start, start), *range(end, step.end))}
        own = [self.anchors[at] for at in range(start, end) if at in self.anchors]
        if len(own) == end - start:
            return own
        span = find_within(words[start:end], target, self.dictionary)
        if span and foreign.isdisjoint(places[slice(*span)]):
            return places[slice(*span)] + own
        for rest in words[step.start : start], words[end : step.end]:  # so take what the rest leaves
            if rest and (span := find_within(rest, target, self.dictionary)):
                foreign.update(places[slice(*span)])
        return [place for place in places if place not in foreign] or places

    def span(self, pair: MarkPair) -> Span | None:
        if pair.kind == "bracket":
            start, end = self.anchors[pair.start], self.anchors[pair.end - 1] + 1
            return (start, end) if end - start > 2 else None
        if pair.end - pair.start == len(self.source.tokens):
            return 0, len(self.found.tokens)
        places = []
        for step, first in {self.step_at[at] for at in range(pair.start, pair.end) if at in self.step_at}:
            places += self._share(step, first, max(step.start, pair.start), min(step.end, pair.end))
        return self._trimmed(pair, min(places), max(places) + 1) if places else None

    def _trimmed(self, pair: MarkPair, start: int, end: int) -> Span | None:
        """Without spacing marks at the edges, nor punctuation where the source has a word."""
        tokens, slots = self.found.tokens, self.source.parsed.slots

        def is_spare(place: int, at: int) -> bool:
            if tokens[place] in (JOIN, SPACE):
                return True
            is_sign = not any(map(str.isalnum, tokens[place])) and end - start > 1
            return is_sign and (at in slots or is_word(self.source.tokens[at])) and place not in self.anchored

        while start < end and is_spare(start, pair.start):
            start += 1
        while start < end and is_spare(end - 1, pair.end - 1):
            end -= 1
        return (start, end) if start < end else None


def _is_sound(source: Source, anchors: dict[int, int], spans: list[Span]) -> bool:
    """Whether each pair and slot lies in the same pair as before, and no neighbours overlap."""
    items = [
        (pair.start, pair.end, span, pair.kind == "bracket")
        for pair, span in zip(source.parsed.pairs, spans, strict=True)
    ]
    items += [(at, at + 1, (anchors[at], anchors[at] + 1), False) for at in source.parsed.slots]
    # The sorts are stable, so of equal spans the outer stays first.
    before = _parents([(start, end) for start, end, _, _ in items])
    after = _parents([span for _, _, span, _ in items])
    if before is None or before != after:
        return False
    in_brackets = (
        (items[child][2], items[parent][2])
        for child, parent in before.items()
        if items[parent][3] and items[parent][:2] != items[child][:2]
    )
    return all(outer[0] < inner[0] and inner[1] < outer[1] for inner, outer in in_brackets)


def _keeps_order(source: Source, anchors: dict[int, int], spans: list[Span]) -> bool:
    """Whether a mark such as `<a href="%s">` still comes before and after the same other `%s`."""
    places: list[tuple[float, float]] = [
        (at, anchors[at]) for at, slot in source.parsed.slots.items() if find_positional(slot.text)
    ]
    in_slots = len(places)
    for pair, (start, end) in zip(source.parsed.pairs, spans, strict=True):  # a mark lies between two tokens
        if find_positional(pair.opening):
            places.append((pair.start - 0.25, start - 0.25))
        if find_positional(pair.closing):
            places.append((pair.end - 0.75, end - 0.75))
    return len(places) == in_slots or all(one[1] <= other[1] for one, other in pairwise(sorted(places)))


def _parents(spans: Sequence[Span]) -> dict[int, int] | None:
    """The smallest span around each that has one; None if two cross."""
    parents: dict[int, int] = {}
    around: list[int] = []
    for number in sorted(range(len(spans)), key=lambda number: (spans[number][0], -spans[number][1])):
        while around and spans[around[-1]][1] <= spans[number][0]:
            around.pop()
        if around:
            if spans[number][1] > spans[around[-1]][1]:
                return None
            parents[number] = around[-1]
        around.append(number)
    return parents


def _walls(source: Source, found: Hypothesis) -> dict[int, int]:
    """Pieces end at the walls, so no phrase crosses one."""
    walls = dict.fromkeys(source.parsed.walls, len(found.tokens))
    waiting = deque(sorted(walls))
    for step, first in found.spans():
        while waiting and waiting[0] <= step.start and (step.end > waiting[0] or not waiting[0]):
            walls[waiting.popleft()] = first
    return walls


def place(source: Source, found: Hypothesis, dictionary: Dictionary) -> Placement | None:
    """Where the markup goes, or None if this translation has no room for it as it was."""
    if (anchors := find_anchors(source, found)) is None:
        return None
    spans: list[Span] = []
    if source.parsed.pairs:
        placer = _Placer(source, found, anchors, dictionary)
        spans = list(filter(None, map(placer.span, source.parsed.pairs)))
        if len(spans) < len(source.parsed.pairs) or not _is_sound(source, anchors, spans):
            return None
        if not _keeps_order(source, anchors, spans):
            return None
    walls = _walls(source, found)
    if len(set(walls.values())) < len(walls):  # no phrase accounts for what a network wrote between two
        return None
    return Placement({anchors[at]: at for at in source.parsed.slots}, spans, walls)


def place_exactly(source: Source, found: Hypothesis) -> Placement:
    """The same for a translation whose pieces end at every mark, and whose anchors were copied."""
    cuts = sorted({0, len(source.tokens), *source.parsed.walls, *mark_edges(source)})
    places, done = {0: 0}, iter(found.spans())
    for start, end in pairwise(cuts):
        covered, places[end] = 0, places[start]
        while covered < end - start:
            step, first = next(done)
            covered, places[end] = covered + step.end - step.start, first + step.length
    spans = [
        (places[pair.start], max(places[pair.end], places[pair.start] + 1)) for pair in source.parsed.pairs
    ]
    return Placement({places[at]: at for at in source.parsed.slots}, spans, _walls(source, found))
