"""The house style of a corpus: its quotation marks, final punctuation, and what it leaves untranslated."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from phraseloom.text.marks import JOIN, is_word, text_of
from phraseloom.text.markup.parse import MarkPair, Parsed
from phraseloom.text.markup.patterns import DOUBLE_QUOTES, SINGLE_QUOTES

ENOUGH = 8  # examples, to call something a habit
CLEAR = 0.6  # the share of them that must agree
_is_ending = re.compile(r"￭?[⍽⌴]?(?:[.:!?;,…。：！？；।؟።։]+|⍽|⌴)").fullmatch


def family(quote: MarkPair) -> str:
    return '"' if quote.opening[0] in DOUBLE_QUOTES else "'"


def quotes_of(parsed: Parsed) -> list[MarkPair]:
    return [pair for pair in parsed.pairs if pair.kind == "quote"]


def starred_words(parsed: Parsed) -> dict[int, str]:
    """The words that stand alone between single stars, as parameters do in documentation."""
    stars = Counter((pair.start, pair.end) for pair in parsed.pairs if pair.opening == "*")
    alone = (start for (start, end), count in stars.items() if count == 1 and end == start + 1)
    return {at: text_of(parsed.tokens[at]) for at in alone if is_word(parsed.tokens[at])}


def ending_at(tokens: Sequence[str]) -> int:
    """Where the final punctuation starts."""
    at = len(tokens)
    while at > 1 and len(tokens) - at < 4 and _is_ending(tokens[at - 1]):
        at -= 1
    return at


def ending_of(tokens: Sequence[str]) -> str:
    return " ".join(tokens[ending_at(tokens) :])


@dataclass(frozen=True)
class Style:
    quotes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the target's marks for an opening one
    apostrophes: bool = False  # whether single quotes in the source are letters
    # For a source's final punctuation, as tokens: the target's endings that occur with it, commonest first.
    endings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    copies_starred: bool = False  # whether *word* is usually left as it is
    translated_starred: Sequence[str] = ()  # the exceptions to that
    forms: Sequence[str] = ()  # the plural categories of the corpus, commonest first
    length_ratio: float = 1.0  # target over source, in letters

    @cached_property
    def _translated_starred(self) -> frozenset[str]:
        return frozenset(self.translated_starred)

    def copied_words(self, parsed: Parsed) -> dict[int, str]:
        starred = starred_words(parsed) if self.copies_starred and parsed.pairs else {}
        return {at: word for at, word in starred.items() if word not in self._translated_starred}

    def known_form(self, form: str) -> str:
        """`form`, or the nearest that the corpus has: gettext has none for Polish fractions."""
        plurals = [known for known in self.forms if known != "one"]
        if not plurals:  # so the count is a placeholder like any other
            return ""
        return form if form in ("", "one", *plurals) else plurals[0]

    def marks(self, pair: MarkPair, inside_quote: bool) -> Sequence[str]:
        """The marks that the target writes for `pair`."""
        if pair.kind != "quote":
            return pair.opening, pair.closing
        usual = self.quotes.get(pair.opening[0])
        # A corpus with one style for both kinds of quotes does not say what to write inside them.
        clashes = inside_quote and family(pair) == "'" and usual and usual[0][0] in DOUBLE_QUOTES
        return usual if usual and not clashes else (pair.opening, pair.closing)


class StyleCounts:
    """What a `Style` is learnt from."""

    def __init__(self) -> None:
        self.quotes: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self.unanswered = 0  # single quotes in a source whose target has no marks
        self.endings: dict[str, Counter[str]] = defaultdict(Counter)
        self.starred: dict[bool, Counter[str]] = defaultdict(Counter)  # by whether the word was copied
        self.forms: Counter[str] = Counter()
        self.letters = [0, 0]

    def add(self, source: Parsed, target: Parsed, form: str) -> None:
        ours, theirs = quotes_of(source), quotes_of(target)
        for one, other in zip(ours, theirs, strict=False) if len(ours) == len(theirs) else ():
            self.quotes[one.opening[0]][other.opening, other.closing] += 1
        self.unanswered += not target.pairs and any(family(one) == "'" for one in ours)
        self.endings[ending_of(source.tokens)][ending_of(target.tokens)] += 1
        stars = {pair.start for pair in source.pairs if pair.opening == "*" and pair.end == pair.start + 1}
        self.starred[True].update(
            slot.text for at, slot in source.slots.items() if at in stars and slot.text.isalnum()
        )
        for word in starred_words(source).values():
            self.starred[word in target.tokens][word] += 1
        self.forms[form] += bool(form)
        for side, parsed in enumerate((source, target)):
            self.letters[side] += len("".join(parsed.tokens).replace(JOIN, ""))

    def _usual_quotes(self, mark: str) -> tuple[str, str] | None:
        """What the target writes for `mark`, or for similar marks if that is rare. None if it varies."""
        kin = DOUBLE_QUOTES if mark in DOUBLE_QUOTES else SINGLE_QUOTES
        for marks in mark, kin[0] if mark.isascii() else kin[1:], kin, DOUBLE_QUOTES + SINGLE_QUOTES:
            counts = sum((self.quotes[one] for one in marks), Counter[tuple[str, str]]())
            if counts.total() >= ENOUGH:
                break
        bare = Counter[str]()  # French has its marks with several kinds of space
        for (opening, _), count in counts.items():
            bare[opening[0]] += count
        best = max(counts, key=lambda pair: (bare[pair[0][0]], counts[pair]), default=None)
        return best if best and bare[best[0][0]] >= CLEAR * counts.total() else None

    def style(self, general: Style | None = None) -> Style:
        """`general` is the style of other text, for the habits that have too few examples here."""
        if general is None:
            return self._own_style()
        if not self.endings:
            return general
        own = self._own_style()
        unseen = [end for end in general.endings if self.endings[end].total() < ENOUGH]
        return replace(
            own,
            quotes=own.quotes if any(self.quotes.values()) else general.quotes,
            # A few examples show no habit, but the general one must not overrule them.
            endings={end: list(dict.fromkeys([*general.endings[end], *self.endings[end]])) for end in unseen}
            | dict(own.endings),
            forms=list(dict.fromkeys([*own.forms, *general.forms])),
        )

    def _own_style(self) -> Style:
        singles = sum(self.quotes[mark].total() for mark in SINGLE_QUOTES)
        copied, translated = self.starred[True], self.starred[False]
        copies = copied.total() >= max(ENOUGH, 2 * translated.total())
        return Style(
            quotes={
                mark: usual for mark in DOUBLE_QUOTES + SINGLE_QUOTES if (usual := self._usual_quotes(mark))
            },
            apostrophes=self.unanswered >= max(ENOUGH, 3 * singles),
            endings={end: ends for end, counts in sorted(self.endings.items()) if (ends := _usual(counts))},
            copies_starred=copies,
            translated_starred=sorted(
                word for word in translated if copies and translated[word] > copied[word]
            ),
            forms=[form for form, count in self.forms.most_common() if count],
            length_ratio=round((self.letters[1] + 1) / (self.letters[0] + 1), 3),
        )


def _usual(endings: Counter[str]) -> list[str]:
    """The endings that are not slips, or none if the corpus has no clear habit."""
    usual = [ending for ending, count in endings.most_common() if count >= 0.2 * endings.total()]
    clear = sum(endings[ending] for ending in usual) >= 0.8 * endings.total() >= 0.8 * ENOUGH
    return usual if clear else []
