"""A user's glossary, as spans of the input that must be translated its way."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from phraseloom.text.inflection import SHORTEST_STEM, are_forms
from phraseloom.text.languages import fold
from phraseloom.text.marks import escape, is_word
from phraseloom.text.markup.parse import Parsed
from phraseloom.text.markup.stand_ins import PLACEHOLDERS
from phraseloom.text.pipeline import TextPipeline

MOST_FORMS = 19  # of a term's translation


def _start(word: str) -> str:
    """What all the forms of a word share."""
    return fold(word[: 4 * SHORTEST_STEM])[:SHORTEST_STEM]


def _inflects_to(word: str, form: str, language: str) -> bool:
    return are_forms(word, form, language) and len(form) >= len(word) - 1 and len(word) > SHORTEST_STEM


class TermMatch(NamedTuple):
    """A term in a sentence."""

    start: int
    end: int
    forms: list[list[str]]  # of its translation, the glossary's own first
    inflected: bool  # whether the sentence has it in another form than the glossary


class Terms:
    """Terms match whole tokens. The leftmost wins, then the longest, then the first listed.

    Case does not matter, except in acronyms: `IT` is not `it`. Given `vocabulary`, the corpus's target
    words, a term also matches in its inflected forms, and its translation may take the forms among those.
    """

    def __init__(
        self, pairs: Iterable[tuple[str, str]], pipeline: TextPipeline, vocabulary: Sequence[str] = ()
    ) -> None:
        self.pipeline, self.vocabulary = pipeline, vocabulary
        self.targets: dict[tuple[str, ...], list[str]] = {}
        self._acronyms: dict[tuple[str, ...], list[str]] = {}
        self._by_start: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._forms: dict[tuple[str, ...], list[list[str]]] = {}
        for source, target in pairs:
            typed, tokens = pipeline.tokenize(source, "source"), pipeline.tokenize(target, "target")
            key = tuple(map(pipeline.bare, typed))
            if pipeline.parses_markup and any(token[0] == "{" for token in typed + tokens):
                key, tokens = self._with_slots(source, target)
            if key and tokens and key not in self.targets:
                self.targets[key] = tokens
                self._by_start[_start(key[0])].append(key)
                if source.isupper() and len(source) < 5 and vocabulary:
                    self._acronyms[key] = typed
        self.longest = max(map(len, self.targets), default=0)

    def _with_slots(self, source: str, target: str) -> tuple[tuple[str, ...], list[str]]:
        """A name such as `Node.js` must match as it is, not as a stand-in for any other."""
        ours, theirs = self.pipeline.parse(source), self.pipeline.parse(target, "target")
        names = {slot.text: self.pipeline.bare(ours.tokens[at]) for at, slot in ours.slots.items()}
        tokens = list(theirs.tokens)
        for at, slot in theirs.slots.items():
            tokens[at] = tokens[at].replace(
                self.pipeline.bare(tokens[at]), names.get(slot.text) or escape(slot.text)
            )
        return tuple(self.words_of(ours)), tokens

    def words_of(self, parsed: Parsed) -> list[str]:
        """What terms are matched against."""
        words = list(map(self.pipeline.bare, parsed.tokens))
        for at, slot in parsed.slots.items():
            if slot.kind not in PLACEHOLDERS:
                words[at] = slot.text.casefold()
        return words

    @cached_property
    def _vocabulary_by_start(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in filter(str.isalpha, self.vocabulary):
            groups[_start(word)].append(word)
        return groups

    def _word_forms(self, word: str) -> list[str]:
        """The corpus's forms of `word`, written in its case."""
        near = self._vocabulary_by_start.get(_start(word), ()) if is_word(word) else ()
        forms = (form for form in near if form[1:].islower() or form[: len(word)] == word)
        recased = (
            word + form[len(word) :] if form.lower().startswith(word.lower()) else word[0] + form[1:]
            for form in forms
            if _inflects_to(word, form, self.pipeline.target)
        )
        return list(dict.fromkeys([word, *recased]))

    def forms(self, key: tuple[str, ...]) -> list[list[str]]:
        if key not in self._forms:
            target = self.targets[key]
            is_name = tuple(map(self.pipeline.bare, target)) == key
            choices = [[word] if is_name else self._word_forms(word) for word in target]
            self._forms[key] = list(map(list, islice(product(*choices), MOST_FORMS)))
        return self._forms[key]

    def _match(self, words: Sequence[str], typed: Sequence[str], start: int) -> tuple[str, ...] | None:
        ends = range(min(start + self.longest, len(words)), start, -1)
        found = [key for end in ends if (key := tuple(words[start:end])) in self.targets]
        found = [key for key in found if self._acronyms.get(key) in (None, typed[start : start + len(key)])]
        for key in self._by_start.get(_start(words[start]), ()) if self.vocabulary else ():
            here = words[start : start + len(key)]
            alike = (
                are_forms(one, other, self.pipeline.source) for one, other in zip(key, here, strict=False)
            )
            if len(here) == len(key) and key not in self._acronyms and all(alike):
                found.append(key)
        return max(found, key=len, default=None)

    def find(self, words: Sequence[str], typed: Sequence[str]) -> Iterator[TermMatch]:
        """The terms among `words_of` a sentence, whose tokens were `typed` so."""
        start = 0
        while self.targets and start < len(words):
            key = self._match(words, typed, start)
            end = start + (len(key) if key else 1)
            if key:
                yield TermMatch(start, end, self.forms(key), tuple(words[start:end]) != key)
            start = end


def terms_within(terms: Sequence[TermMatch], start: int, end: int) -> list[TermMatch]:
    """Those of a sentence's `terms` that lie within its tokens `start:end`, at their places there."""
    return [
        term._replace(start=term.start - start, end=term.end - start)
        for term in terms[slice(*(bisect_left(terms, (at,)) for at in (start, end)))]
        if term.end <= end
    ]


def with_forms_in(
    lines: Sequence[list[str]], term: TermMatch, source: Sequence[str], pipeline: TextPipeline
) -> TermMatch:
    """`term` with the inflected forms that some translations have of it. A name takes none."""
    words, forms = term.forms[0], list(term.forms)
    if list(map(pipeline.bare, words)) == list(map(pipeline.bare, source[term.start : term.end])):
        return term
    for form in (line[at : at + len(words)] for line in lines for at in range(len(line) - len(words) + 1)):
        alike = (
            one == other or _inflects_to(one, other, pipeline.target)
            for one, other in zip(words, form, strict=True)
        )
        if form not in forms and all(alike):
            forms.append(form)
    return term._replace(forms=forms)


def missing_terms(
    terms: Sequence[TermMatch], tokens: Sequence[str], pipeline: TextPipeline
) -> list[TermMatch]:
    """The terms of whose translation `tokens` have no form."""

    def text(words: Sequence[str]) -> str:
        return f" {' '.join(map(pipeline.bare, words))} "

    written = text(tokens) if terms else ""
    return [term for term in terms if not any(text(form) in written for form in term.forms)]
