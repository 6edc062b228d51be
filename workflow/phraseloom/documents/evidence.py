"""Whether a file that was found in a folder is known to be one to translate."""

import re
from collections.abc import Sequence
from pathlib import Path

import regex

from phraseloom.documents.jobs import FileJob, Planner
from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs
from phraseloom.formats.document import Document
from phraseloom.formats.record import Record, read_facts
from phraseloom.formats.registry import Kind, Naming, fillable_suffixes
from phraseloom.formats.tables.document import TableDocument
from phraseloom.text.identify import is_foreign, lacks_function_words, shows_language
from phraseloom.text.languages import closeness

_BUILD_FILE = re.compile(
    r"(package(-lock)?|composer|manifest|[jt]sconfig.*)\.json|(cmake\w+|.*requirements.*|robots)\.txt",
    re.IGNORECASE,
)
_ABOUT_THE_PROJECT = re.compile(
    r"readme|licen[cs]e|copying|notice|authors|change(s|log)|contributing|code.of.conduct|security",
    re.IGNORECASE,
)
_SETTINGS = re.compile("array|key|config|constant|attr|value")  # Android files whose values a program reads
_WORDING = regex.compile(
    r"(?<!\S)\p{L}[\p{L}\p{M}'’]*,? \p{L}+(?=[\s.,:!?…]|$)|^\p{Lu}\p{Ll}+[.:!?…]*$|[^\0-\x7f]"
)


def _is_wording(texts: Sequence[str]) -> bool:
    """Whether most are words for people, such as `Save` or `no files`, and not values such as `true`."""
    return 2 * sum(bool(_WORDING.search(text[:200])) for text in texts) > len(texts)


class Evidence:
    """A file is judged by its path, by its text, and by what else the named folder holds."""

    def __init__(self, planner: Planner) -> None:
        self.planner, self.request = planner, planner.request
        # The named folders that hold a catalogue, and those that hold a file named for a language.
        self._with_catalogues: set[Path] = set()
        self._with_languages = {found.folder for found, name in planner.names.items() if name.code}
        self._made_from_template: set[tuple[Path, Path | str]] = set()  # the target's, by folder and by name
        suffixes = fillable_suffixes()
        for (path, folder, _), name in planner.names.items():
            format = suffixes[path.suffix.lower()]
            is_bilingual = format.kind is Kind.BILINGUAL and not format.needs_content
            if is_bilingual or (format.kind is not Kind.PROSE and (name.code or name.is_android)):
                self._with_catalogues.add(folder)
            if format.template_suffix and path.suffix in format.suffixes and planner.is_target(name.code):
                self._made_from_template |= {(folder, path.parent), (folder, path.stem)}

    def check(self, folder: Path, job: FileJob) -> None:
        """Raise `NoPairs` to pass a file over. One that is plainly ours and cannot be read is an error."""
        path = job.source
        if _BUILD_FILE.fullmatch(path.name):
            doubt = "is a build tool's file"
        elif job.is_template and {(folder, path.parent), (folder, path.stem)} & self._made_from_template:
            doubt = f"is the template of a catalogue for {self.request.target}"
        elif job.format.has_one_language:
            doubt = "" if job.name.code else self._doubt_of_source(folder, job)
        else:
            doubt = self._doubt_of_target(folder, job)
        if doubt:
            raise NoPairs(f"{doubt}. If it is to be translated, name it.", path)

    def _load(self, job: FileJob, is_ours: bool) -> Document:
        try:
            return job.load(None, self.request)
        except UserError as error:
            raise error if is_ours else NoPairs(error.message, error.path, error.line) from None

    def _doubt_of_target(self, folder: Path, job: FileJob) -> str:
        """The reason, if any, to doubt that a file with both languages is the target's."""
        code, source, target = job.name.code, self.request.source, self.request.target
        if Record(read_facts(job.source), source, target).facts:
            return ""
        is_named, in_place = self.planner.is_target(code), self.planner.output is None
        document = self._load(job, job.format.kind is not Kind.TABLE and (is_named or not code))
        table = document if isinstance(document, TableDocument) else None
        if table and (not table.has_header or (in_place and table.gains_column and not is_named)):
            return f"has no header that names {source} and {target}"
        if document.is_labelled or is_named or job.is_template:
            return ""
        if code and (in_place or not closeness(source, code)):
            return f"is named for {code}"
        if texts := [text for entry in document.entries for text in entry.translations if text.strip()]:
            fits = shows_language(texts, target) if in_place else not is_foreign(texts, target)
            return "" if fits else f"does not say that it is for {target}"
        # A template with no suffix of its own is the empty file: messages.xlf beside messages.de.xlf.
        may_be_template = job.format.kind is Kind.BILINGUAL and not job.format.template_suffix
        is_template = in_place and may_be_template and folder in self._with_languages
        return "is the template of the files that name a language" if is_template else ""

    def _doubt_of_source(self, folder: Path, job: FileJob) -> str:
        """The reason, if any, to doubt that a file with one language and no code is a source."""
        document, language = self._load(job, job.name.is_android or job.home.exists()), self.request.source
        texts = [segment.text for entry in document.entries for segment in entry.segments]
        if is_foreign(texts, language) or not closeness(language, document.source_language or language):
            return f"does not seem to be in {language}"
        if job.is_keyed:
            has_default_file = job.format.naming.has_default_file
            is_catalogue = _is_wording(texts) and (job.home.exists() or has_default_file)
            is_android_text = job.name.is_android and (
                job.home.exists() or not _SETTINGS.search(job.source.stem)
            )
            holds_only_texts = is_android_text or job.format.naming in (Naming.APPLE, Naming.DOTNET)
            is_known = is_catalogue or holds_only_texts or document.source_language
            return "" if is_known else "does not seem to be a catalogue"
        if job.home.exists():
            return ""
        is_plain = job.format.is_plain_text
        if lacks_function_words(texts, language) or (
            is_plain and not (_is_wording(texts) and shows_language(texts, language))
        ):
            return f"does not seem to be running text in {language}"
        if _ABOUT_THE_PROJECT.match(job.source.name) and (is_plain or folder in self._with_catalogues):
            return "is about the project, and no page of it"
        is_localised = folder in self._with_catalogues or folder in self._with_languages
        if is_localised and not self.planner.output:
            return "names no language, though other files here do"
        return ""
