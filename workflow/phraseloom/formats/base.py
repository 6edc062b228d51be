"""What every format's `read` takes and gives."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from phraseloom.errors import UserError
from phraseloom.formats.settings import ReadSettings
from phraseloom.text.languages import closeness, closest, same_script
from phraseloom.text.lines import read_lines


class Unit(NamedTuple):
    """A segment and its translations, as a file has them."""

    source: str
    targets: tuple[str, ...]  # several when there are several references
    path: Path
    line: int
    context: str = ""  # this and `form` are as in `Segment`
    form: str = ""


class NoPairs(UserError):
    """A file that holds nothing for the wanted languages. In a folder, it is passed over."""


@dataclass(frozen=True, eq=False)
class Pages:
    """The pages that are translated together, and may link to each other."""

    paths: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Request:
    """The languages wanted. Readers count in `skipped` what they leave out, by reason."""

    source: str
    target: str
    settings: ReadSettings = field(default_factory=ReadSettings)
    skipped: Counter[str] = field(default_factory=Counter)
    terms: bool = False  # the corpus is a glossary, whose third column is a comment
    other_scripts: dict[str, str] = field(default_factory=dict)  # left out for their script: {"zh": "zh_TW"}
    codes: bool = False  # keep XLIFF's formatting codes, so that a source reads as it does when translated
    rivals: tuple[str, ...] = ()  # varieties of the target that have their own files, as pt-BR is of pt
    home: Path | None = None  # where the project keeps the translations that are being filled in
    pages: Pages = field(default_factory=Pages)

    def is_rivals(self, code: str) -> bool:
        return any(closeness(rival, code) > closeness(self.target, code) for rival in self.rivals)

    def positions(self, codes: list[str]) -> tuple[list[int], list[int]]:
        """Which of `codes` best stand for the source, and which others for the target."""
        codes = [code if self._in_script(code) and not self.is_rivals(code) else "" for code in codes]
        sources = closest(self.source, self.target, codes)
        return sources, [at for at in closest(self.target, self.source, codes) if at not in sources[:1]]

    def _in_script(self, code: str) -> bool:
        near = [wanted for wanted in (self.source, self.target) if closeness(wanted, code)]
        if near and not any(same_script(wanted, code) for wanted in near):
            self.other_scripts.setdefault(near[-1], code)
            return False
        return True

    def direction(self, original: str, translated: str) -> int:
        """1 if text from `original` into `translated` is as wanted, -1 if it is the other way round, else 0.

        A language that is not stated is taken to fit.
        """
        sources, targets = self.positions([original, translated])
        if (0 in sources or not original) and (1 in targets or not translated):
            return 1
        return -1 if (0 in targets or not original) and (1 in sources or not translated) else 0

    def no_pairs(self, path: Path, present: Iterable[str]) -> NoPairs:
        languages = ", ".join(sorted(set(present) - {""})) or "none"
        return NoPairs(
            f"has no pair of {self.source} and {self.target}. The languages present are: {languages}. "
            "Check source and target.",
            path,
        )

    def not_for_target(self, path: Path, language: str) -> NoPairs:
        return NoPairs(
            f"is a file for {language}, but the system translates {self.source} into {self.target}. "
            f"Give the file for {self.target}, or a template; if the codes only differ, give --target.",
            path,
        )

    def lines(self, path: Path) -> Iterator[str]:
        """The lines of a corpus file. One with no LF at all and many a CR is from an old Mac."""
        lines = read_lines(path, self.settings.encoding)
        head = list(islice(lines, 2))
        if len(head) == 1 and head[0].count("\r") > 1:
            return iter(head[0].split("\r"))
        return chain(head, lines)


def describe_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{reason} {count:,}" for reason, count in sorted(counts.items()))
