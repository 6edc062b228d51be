"""Translating text with a system, and teaching it."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, overload

from phraseloom.corpus.corrections import accepted, remove_correction
from phraseloom.corpus.folder import Written
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.progress import log
from phraseloom.systems.load import load_engine
from phraseloom.text.lines import MAX_LINE
from phraseloom.text.segment import Segment
from phraseloom.translate.write.finishing import Translation

__all__ = ["Translation", "Translator"]

BATCH_HYPOTHESES = 100_000
BATCH_LINES = 2_500
MOST_ALTERNATIVES = 100_000


class Translator:
    """A system, loaded once: a results folder, a system's folder, a folder from `pack`, or a `moses.ini`.

    `glossary` is a file of terms or a mapping of them, and overrides the table. `settings` replace
    those of the system's `decode` section. With `as_scored`, the system knows neither the pairs that were
    held out nor any corrections, and so gives the translations that `scores.tsv` is about.

    Threads may share a translator. They take turns, a batch at a time.
    """

    def __init__(
        self,
        system: PathLike,
        threads: int = 1,
        glossary: PathLike | Mapping[str, str] | None = None,
        settings: Mapping[str, Any] | None = None,
        *,
        as_scored: bool = False,
    ) -> None:
        engine = load_engine(system, threads, settings, as_scored)
        pipeline, dictionary = engine.models.pipeline, engine.models.dictionary
        if glossary is None or isinstance(glossary, Mapping):
            pairs = list((glossary or {}).items())
        else:
            from phraseloom.glossary.terms import read_terms

            pairs = read_terms(glossary, pipeline.source, pipeline.target)
        self.engine, self._turn = replace(engine, glossary=pairs), threading.Lock()
        sources = (pipeline.encode(source, "source") for source, _ in pairs)
        if len(pairs) > 1 and not any(dictionary([word]) for words in sources for word in words):
            log.warning(
                "No term of the glossary has a word that the system knows; the first is '%s'. "
                "Check that its columns are %s, then %s.",
                *(pairs[0][0], pipeline.source, pipeline.target),
            )

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...

    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """The translation of a string, line by line, or of each of several lines."""
        if isinstance(text, str):
            return "\n".join(self.translate(text.split("\n")))
        return [best.text for best, *_ in self.nbest(text)]

    def explain(self, line: str) -> Translation:
        """The translation of a line, with the phrases that it is made of."""
        return next(self.nbest([line], explain=True))[0]

    def segments(self, segments: Iterable[Segment]) -> Iterator[Translation]:
        """The translation of each of a document's segments."""
        return (best for best, *_ in self.nbest(segments))

    def nbest(
        self, lines: Iterable[str | Segment], size: int = 1, explain: bool = False
    ) -> Iterator[list[Translation]]:
        """For each line, up to `size` distinct translations, best first."""
        if not isinstance(lines, Iterable):
            raise UserError(f"{lines!r:.40} is not text. Give a string, or a list of strings.")
        if not (isinstance(size, int) and 0 < size <= MOST_ALTERNATIVES):
            raise UserError(f"cannot list {size!r} translations. Ask for 1 to {MOST_ALTERNATIVES:,}.")
        remaining = (_as_segment(line, number) for number, line in enumerate(lines, 1))
        at_once = min(BATCH_LINES, BATCH_HYPOTHESES // self.engine.list_size(size) + 1)
        while batch := list(islice(remaining, at_once)):
            with self._turn:
                if memory := self.engine.models.memory:
                    memory.refresh()
                translations = self.engine.translate(batch, size, explain)
            yield from translations

    def learn(
        self, source: str, target: str, save: bool = True, *, context: str = "", form: str = ""
    ) -> None:
        """Translate `source` as `target` from now on, and use their words and phrases in other sentences.

        The pair is added to the system's file of corrections; without `save`, only this object knows it.
        A `target` with other placeholders, tags or link targets than `source` is refused.
        """
        memory = self.engine.learning_memory()
        pair = accepted(Written(source, target, context, form), self.engine.models.pipeline.target)
        with self._turn:
            memory.learn([pair], save)

    def teach(self, pairs: Sequence[Written]) -> list[Written]:
        """Save those of the `accepted` pairs that are not their source's correction yet, and return them."""
        memory = self.engine.learning_memory()
        with self._turn:
            memory.refresh()
            memory.learn(new := [pair for pair in pairs if not memory.is_taught(pair)], save=True)
        return new

    def forget(self, source: str, target: str, *, context: str = "", form: str = "") -> bool:
        """Take a saved correction back. False if the file of corrections does not have it."""
        file = self.engine.learning_memory().file
        return bool(
            file and file.is_file() and remove_correction(file, Written(source, target, context, form))
        )


def _as_segment(line: object, number: int) -> Segment:
    segment = Segment(line) if isinstance(line, str) else line
    if not (isinstance(segment, Segment) and all(isinstance(field, str) for field in segment)):
        raise UserError(f"{line!r:.40} is not text. Give a string for each line.", "the input", number)
    if len(segment.text) > MAX_LINE:
        raise UserError(f"longer than the limit of {MAX_LINE:,} characters. Split it.", "the input", number)
    if not segment.text.isascii() and segment.text.encode(errors="replace").decode() != segment.text:
        raise UserError("has half of a character, such as \\ud83d. Remove it.", "the input", number)
    return segment
