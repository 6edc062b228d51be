"""Truecasing: taking away the capitals that position or emphasis gave, and putting them back."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from phraseloom.text.languages import clues, primary
from phraseloom.text.marks import JOIN, is_word
from phraseloom.text.negation import negations

SENTENCE_ENDS = frozenset(JOIN * joined + space + end for joined in (0, 1) for space in ("", "⍽", "⌴")
                          for end in ".!?。！？।؟።։")  # fmt: skip
TITLES = 0.25  # the share of short lines in title case that makes it a habit
_DOTTED_I = ("tr", "az")
_CAPITAL_NOUNS = ("de", "lb")
_is_punctuation = re.compile(r"\W*+(?:(?<=￮)\d++\W*+)?").fullmatch
_is_tag = re.compile(r"[^\w<]*+<.*>[^\w>]*+").fullmatch


def _is_opener(token: str) -> bool:
    """Whether `token` may stand before a sentence's first word."""
    return not token.isalnum() and bool(_is_punctuation(token) or _is_tag(token) or "{tag}" in token)


def lower(word: str, language: str) -> str:
    return (word.replace("I", "ı").replace("İ", "i") if language in _DOTTED_I else word).lower()


def upper(word: str, language: str) -> str:
    return (word.replace("i", "İ") if language in _DOTTED_I else word).upper()


def capitalize(word: str, language: str) -> str:
    """`word` with a capital, unless it is a name such as `iPhone` or `os.path`."""
    if not word.islower() or "." in word or "_" in word:
        return word
    return ("İ" if word[0] == "i" and language in _DOTTED_I else word[0].title()) + word[1:]


def inner_ends(tokens: Sequence[str]) -> int:
    """How many sentences end before the last token."""
    return sum(token in SENTENCE_ENDS for token in tokens[:-1])


def sentence_starts(tokens: Sequence[str], abbreviations: Container[str] = ()) -> list[int]:
    """Positions of the words that open a sentence."""
    starts, opening, previous = [], True, ""
    more_sentences = not SENTENCE_ENDS.isdisjoint(tokens[:-1])
    for position, token in enumerate(tokens):
        if opening and not _is_opener(token):
            opening = False
            if is_word(token):
                starts.append(position)
            if not more_sentences:
                break
        elif token in SENTENCE_ENDS:
            shortened = is_word(previous) and (len(previous) == 1 or "." in previous)
            opening = not (token.endswith(".") and (shortened or previous in abbreviations))
        previous = token
    return starts


def _in_capitals(words: Sequence[str]) -> bool:
    text = "".join(words)
    return len(text) > 1 and text.isupper()


def _in_title_case(words: Sequence[str]) -> bool:
    return (
        len(words) > 1
        and words[-1][0].isupper()
        and words[0][0].isupper()
        and all(word[0].isupper() for word in words if len(word) > 4)
        and 2 * sum(word[0].isupper() for word in words) > len(words)
    )


@dataclass(frozen=True)
class Truecaser:
    """How one language's words are written inside a sentence."""

    language: str
    usual: Sequence[str] = ()  # each word's commonest form
    other: Sequence[str] = ()  # further forms that occur
    names: Sequence[str] = ()  # pairs of capitalised words, such as "New York"
    abbreviations: Sequence[str] = ()  # words whose full stop ends no sentence
    capitalizes: bool = True  # whether most lines start with a capital
    writes_titles: bool = True  # whether short lines are often In Title Case

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {lower(form, self.language): form for form in self.usual}

    @cached_property
    def _attested(self) -> frozenset[str]:
        return frozenset((*self.usual, *self.other, *self.names))

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(self.abbreviations)

    def usual_form(self, word: str) -> str:
        return self._usual.get(lower(word, self.language), word)

    @property
    def capitalizes_nouns(self) -> bool:
        return self.language in _CAPITAL_NOUNS

    def starts(self, tokens: Sequence[str]) -> list[int]:
        return sentence_starts(tokens, self._abbreviations)

    def shouts(self, tokens: Sequence[str]) -> bool:
        """Whether the line is in capitals, and not just because its words are acronyms."""
        words = list(filter(is_word, tokens))
        return _in_capitals(words) and not all(self.usual_form(word).isupper() for word in words)

    def apply(self, tokens: Sequence[str], titles: bool = True) -> list[str]:
        """`tokens` with the usual form of each word whose case says nothing, or was never seen.

        With `titles`, capitals in A Line Like This say nothing either.
        """
        words = list(filter(is_word, tokens))
        if _in_capitals(words):
            return [self.usual_form(token) for token in tokens]
        doubtful: Iterable[int] = self.starts(tokens)
        if titles and _in_title_case(words):
            doubtful = range(len(tokens))
        elif unseen := set(words) - self._attested:
            inner = (at for at, token in enumerate(tokens) if token in unseen and not self.is_keyword(token))
            doubtful = [*doubtful, *inner]
        result = list(tokens)
        for position in doubtful:
            usual = self.usual_form(tokens[position])
            if usual != tokens[position] and not self._in_name(tokens, position):
                result[position] = usual
        return result

    def is_keyword(self, word: str) -> bool:
        """Whether it is like `DELETE` in `Type DELETE to confirm`. Words such as `NOT` are only stressed."""
        is_stressed = word.lower() in clues(self.language).words or negations(self.language).is_word(word)
        return len(word) > 1 and word.isupper() and not is_stressed

    def _in_name(self, tokens: Sequence[str], position: int) -> bool:
        """Whether the word is part of a known name, or is capitalised after a name.

        Where titles have capitals anyway, that counts only after an unknown name.
        """
        if not tokens[position].istitle():
            return False
        around = tokens[max(position - 1, 0) : position + 2]
        if not self._attested.isdisjoint(map(" ".join, pairwise(around))):
            return True
        if not (position > 0 and around[0].istitle()):
            return False
        usual = self._usual.get(lower(around[0], self.language))
        return usual is None or (usual == around[0] and not (self.writes_titles or self.capitalizes_nouns))


def restore_case(tokens: Sequence[str], source: Sequence[str], casers: Sequence[Truecaser]) -> list[str]:
    """A translation's `tokens` with the capitals of its `source`, whose case is as it was typed."""
    source_caser, caser = casers
    if source_caser.shouts(source):
        return [upper(token, caser.language) if is_word(token) else token for token in tokens]
    source_starts = source_caser.starts(source)
    result = list(tokens)
    opens_with_word = bool(source_starts) and all(map(_is_opener, source[: source_starts[0]]))
    first_model = source[source_starts[0]] if opens_with_word else ""
    last_model = source[source_starts[-1]] if source_starts else ""
    first = next((at for at, token in enumerate(tokens) if not _is_opener(token)), None)
    for position in caser.starts(tokens):
        model = first_model if position == first else last_model
        if model[:1].isupper() or (caser.capitalizes and not model.islower()):
            result[position] = capitalize(tokens[position], caser.language)
    return result


@dataclass
class CaseCounts:
    """What a truecaser is learnt from."""

    inside: Counter[str] = field(default_factory=Counter)  # forms whose case is their own
    imposed: Counter[str] = field(default_factory=Counter)  # forms at a start, in a title or in capitals
    names: set[str] = field(default_factory=set)
    continued: Counter[str] = field(default_factory=Counter)  # by the word before a full stop
    capital_lines: int = 0  # less those in lower case
    titles: Counter[bool] = field(default_factory=Counter)  # of short lines, whether they are in title case
    settled: list[str] = field(default_factory=list)  # usual forms, whatever the counts come to say

    def settle(self) -> None:
        """Keep the usual form of each word that has stood inside a sentence three times so far."""
        self.settled = [
            form for form in _by_frequency(self.inside) if self.inside[form] > 2 and is_word(form)
        ]

    def add(self, tokens: Sequence[str]) -> None:
        words = list(filter(is_word, tokens))
        if not words:
            return
        self.capital_lines += words[0][0].isupper() - words[0][0].islower()
        if 1 < len(words) <= 4 and not self.settled:
            self.titles[_in_title_case(words)] += 1
        if _in_capitals(words) or _in_title_case(words):
            self.imposed.update(words)
            return
        inner = list(tokens)
        for position in sentence_starts(tokens):
            self.imposed[tokens[position]] += 1
            inner[position] = ""
            if position > 1 and tokens[position - 1].endswith("."):
                self.continued[tokens[position - 2]] += 1 if tokens[position].islower() else -1
        self.inside.update(inner)
        if not "".join(inner).islower():
            self.names.update(f"{a} {b}" for a, b in pairwise(inner) if a.istitle() and b.istitle())

    def truecaser(self, language: str, foreign: "CaseCounts") -> Truecaser:
        """The model. `foreign` is the other language's text: a capitalised word in both may be a name."""
        language = primary(language)
        usual = {
            lower(form, language): form for form in reversed(self.settled) if form.lower() != form.upper()
        }
        inside = [
            form for form in _by_frequency(self.inside) if is_word(form) and form.lower() != form.upper()
        ]
        for form in inside:
            # A word that opens lines, and has a capital once or twice inside one, opened a quotation there.
            quoted = (
                form.istitle()
                and self.inside[form] <= min(self.imposed[form], 2)
                and form not in foreign.inside
            )
            if language in _CAPITAL_NOUNS or not quoted:
                usual.setdefault(lower(form, language), form)
        for form in sorted(_by_frequency(self.imposed), key=str.isupper):
            key = lower(form, language)
            in_both = form in foreign.inside or form in foreign.imposed
            is_name = language in _CAPITAL_NOUNS or (
                in_both and not (form.istitle() and key in foreign.inside)
            )
            if form.lower() != form.upper():
                plain = key in self.imposed or ((form.istitle() or form.isupper()) and not is_name)
                usual.setdefault(key, key if plain else form)
        forms = set(usual.values())
        return Truecaser(
            language,
            usual=sorted(forms),
            other=sorted(set(inside) - forms),
            names=sorted(name for name in self.names if not forms.issuperset(name.split(" "))),
            abbreviations=sorted(word for word, lead in self.continued.items() if lead > 0),
            capitalizes=self.capital_lines > 0,
            writes_titles=self.titles[True] > TITLES * self.titles.total(),
        )


def _by_frequency(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda form: (-counts[form], not form.islower(), form))
