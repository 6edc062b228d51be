"""Which languages a project's files are in, and which files to open for each."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from phraseloom.documents.jobs import Input, format_of
from phraseloom.documents.targets import Target
from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.names import LocaleFiles, LocalePath, best_code
from phraseloom.formats.record import read_facts
from phraseloom.formats.registry import Format, Kind, by_suffix
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log
from phraseloom.text.languages import closeness, is_language, usual_code
from phraseloom.text.lines import EncodingError


def is_real(language: str, targets: Sequence[Target]) -> bool:
    """Beside en.json, all.json only looks like a language's file."""
    return any(one.is_translated(entry) for one in targets for entry in one.document.entries) or (
        is_language(language) and any(one.is_there for one in targets)
    )


class ProjectFiles:
    """The `inputs`, sorted by language. A damaged file goes by its name, and is refused when it is opened."""

    def __init__(
        self, inputs: Iterable[Input], source: str, settings: ReadSettings, target: str = ""
    ) -> None:
        self._request, locales = Request(source, target or source, settings), LocaleFiles([source])
        self.own: dict[str, list[Input]] = defaultdict(list)  # by language; "" if a file does not say
        self.names: dict[Input, LocalePath] = {}
        self._sources: list[Input] = []
        for found in inputs:
            with suppress(NoPairs):
                format = format_of(found.path, self._request)
                self.names[found] = locales.name(found.path, found.folder)
                if found.path.suffix.lower() != format.template_suffix:
                    self._add(found, format, self.names[found].code)

    def _add(self, found: Input, format: Format, code: str) -> None:
        source = self._request.source
        if format.has_one_language and (not code or closeness(source, code) > 1):
            self._sources.append(found)
            return
        for language in {code} if format.has_one_language else self._stated(found, format, code):
            if not language or closeness(source, language) < 2:
                self.own[usual_code(language)].append(found)

    def _stated(self, found: Input, format: Format, code: str) -> set[str]:
        """The languages of a file that holds the source too, by its content, its path or its record."""
        try:
            stated = format.stated_languages(found.path, self._request)
        except UserError as error:
            if not (found.optional and (code or format.kind is Kind.TABLE)):
                raise
            if isinstance(error, EncodingError) and not code:
                log.warning("warning: passed over %s", error)
            stated = set()  # a folder's table may be anything
        stated = {one for one in stated if one and closeness(self._request.source, one) < 2}
        return stated or ({code} if code else {fact.text.language for fact in read_facts(found.path)} or {""})

    @property
    def languages(self) -> list[str]:
        return sorted(self.own.keys() - {""})

    def _place(self, found: Input) -> tuple[str, str]:
        """What a site's pages, or a module's catalogues, share: the folder above their languages."""
        name, is_page = self.names[found], by_suffix(found.path, Kind.PROSE)
        folder = str(Path(name.before + "x").parent)
        return ("page", folder if name.in_folder else "") if is_page else ("catalogue", folder)

    @cached_property
    def _translated_places(self) -> set[tuple[str, str]]:
        return {self._place(found) for code, files in self.own.items() for found in files if code}

    def _is_translated(self, source: Input) -> bool:
        """Whether any language has catalogues there. What nobody translates may be no text for users."""
        return not self._translated_places or self._place(source) in self._translated_places

    def with_sources(self, own: Sequence[Input]) -> list[Input]:
        """A language's files, then the sources of its kind: one README does not ask for a site or an app."""
        pages = [found for found in own if by_suffix(found.path, Kind.PROSE)]
        sites, has_only_pages = set(map(self._place, pages)), 0 < len(pages) == len(own)

        def is_wanted(source: Input) -> bool:
            if not source.optional:
                return True
            if by_suffix(source.path, Kind.PROSE):
                return self._place(source) in sites
            return not has_only_pages and self._is_translated(source)

        return [*own, *filter(is_wanted, self._sources)]

    def near(self, target: str) -> list[Input]:
        """The files of `target` in any of its varieties, and those that do not say, with their sources."""
        near = (files for code, files in self.own.items() if not code or closeness(target, code))
        return self.with_sources(list(dict.fromkeys(found for files in near for found in files)))

    def among(self, target: str, targets: Collection[str]) -> tuple[list[Input], Request]:
        """The files of just one of `targets`, and how to open them: pt must not fill the files of pt-BR."""
        free = [
            code
            for code in self.languages
            if closeness(target, code) >= max(closeness(other, code) for other in targets)
        ]
        code = best_code(target, free)
        rivals = tuple(
            other for other in {*targets, *self.languages} - {target, code} if closeness(target, other)
        )
        return self.with_sources(self.own[code] if code else []), replace(
            self._request, target=target, rivals=rivals
        )
