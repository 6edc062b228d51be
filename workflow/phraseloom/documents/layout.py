"""Which language a file is for, by its path and by the files beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from phraseloom.formats.endings import PROSE
from phraseloom.formats.names import Named, best_code, parse_name
from phraseloom.text.languages import closeness, is_code, is_language, primary, same_script

# Looser than BCP 47, because projects have files such as `kab-KAB.json` and `de_formal.json`.
_LIKE_A_CODE = re.compile(r"[a-zA-Z]{2,3}([-_+@][a-zA-Z\d]{1,8}){0,3}")
_LOCALE_FOLDER = re.compile(r"_?locales?|i18n|l10n|lang(uage)?s?|translations?", re.IGNORECASE)
_FOLDERS_ABOVE = 3  # how far up a language is looked for, outside the folder that the user named


def _name_cuts(path: Path) -> Iterator[Named]:
    """Each way to read the end of the file's name as a code, the longest first."""
    text, stem = str(path), path.stem
    for start in [0, *(found.end() for found in re.finditer("[._-]", stem))]:
        if _LIKE_A_CODE.fullmatch(stem[start:]):
            yield Named(text[: len(text) - len(path.name) + start], stem[start:], path.suffix)


def _in_name(name: Named) -> bool:
    return "/" not in name.after


class Layout:
    """`languages` are the source and any target. Each folder is listed once."""

    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages
        self._families, self._folders = cache(self._list_families), cache(self._list_folders)

    def is_wanted(self, code: str) -> bool:
        return is_code(code) and any(closeness(language, code) for language in self.languages)

    def _list_families(self, folder: Path) -> dict[tuple[str, str], dict[str, Path]]:
        families: dict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            for name in self.unlabelled(path), *_name_cuts(path):
                families[name.family][name.code] = path
        return families

    def _list_folders(self, parent: Path) -> list[str]:
        names = sorted(path.name for path in parent.iterdir() if path.is_dir()) if parent.is_dir() else []
        return [
            name for name in names if name.startswith("values") or self.is_wanted(name.removesuffix(".lproj"))
        ]

    @staticmethod
    def unlabelled(path: Path) -> Named:
        """With the place where a code would go: `m_de.properties` and `app_de.arb`, but `guide.de.md`."""
        separator = "_" if path.suffix in (".properties", ".arb") else "."
        return Named(str(path.with_suffix("")) + separator, "", path.suffix)

    def relatives(self, name: Named) -> dict[str, Path]:
        """The same file in the wanted languages and with no code. A language's folder may still lack it."""
        folder = Path(name.before + "x").parent
        if _in_name(name):
            found = self._families(folder).get(name.family, {})
        elif name.is_android:
            paths = (folder / other / name.after.rpartition("/")[2] for other in self._folders(folder))
            names = {path: parse_name(path, self.languages) for path in paths}
            found = {other.code: path for path, other in names.items() if other.family == name.family}
        else:
            codes = filter(self.is_wanted, (other.removesuffix(".lproj") for other in self._folders(folder)))
            found = {code: Path(name.before + code + name.after) for code in codes}
        return {code: path for code, path in found.items() if not code or self.is_wanted(code)}

    def _cuts(self, path: Path, top: Path) -> Iterator[tuple[Named, bool]]:
        """Each part of the path that may be a code, the nearest first, and whether it is within `top`."""
        yield from ((name, True) for name in _name_cuts(path))
        for depth, parent in enumerate(path.parents):
            code, is_within = parent.name.removesuffix(".lproj"), parent.is_relative_to(top)
            if not is_within and depth >= _FOLDERS_ABOVE:
                break
            if _LIKE_A_CODE.fullmatch(code):
                start = len(str(parent)) - len(parent.name)
                yield Named(str(path)[:start], code, str(path)[start + len(code) :]), is_within

    def _stands_alone(self, name: Named) -> bool:
        """Whether it is a code though no wanted language is beside it. `how-to.md` and `os.md` have none."""
        if not _in_name(name):
            in_locales = _LOCALE_FOLDER.fullmatch(Path(name.before).name) or "/LC_MESSAGES/" in name.after
            return bool(in_locales) or (len(name.code) != 3 and is_language(name.code))
        is_page, has_default = name.after.lower() in PROSE, "" in self.relatives(name)
        if is_page and not name.before.endswith("."):
            return has_default and is_language(name.code) and name.code.lower().startswith(primary(name.code))
        return has_default or is_language(name.code)

    def name(self, path: Path, top: Path) -> Named:
        """`path`, cut around its language. `top` is the folder that the user named."""
        if path.suffix == ".xml" and (android := parse_name(path, self.languages)).is_android:
            return android
        cuts = list(self._cuts(path, top))
        for name, is_within in cuts:
            has_kin = any(
                code and other != path and other.exists() for code, other in self.relatives(name).items()
            )
            is_source = closeness(self.languages[0], name.code)
            if has_kin or (self.is_wanted(name.code) and (is_within or is_source)):
                return name
            if name.before.endswith(".") and "" in self.relatives(name):  # en/guide.fr.md beside en/guide.md
                return name
        lone = (name for name, is_within in cuts if is_within and self._stands_alone(name))
        return next(lone, self.unlabelled(path))

    def source(self, name: Named) -> Path | None:
        """The file in the source language, or else the one with no code."""
        present = {code: path for code, path in self.relatives(name).items() if path.is_file()}
        return present.get(best_code(self.languages[0], list(present)) or "")

    def target(self, name: Named, source: Path) -> Path:
        """The target's file, or where it would be. One in another script (`zh-TW` for `zh`) will not do."""
        language, relatives = self.languages[1], self.relatives(name)
        codes = [
            code
            for code, path in relatives.items()
            if code and path != source and same_script(language, code)
        ]
        code = best_code(language, sorted(codes, key=lambda code: not relatives[code].exists()))
        return relatives[code] if code else name.path_for(language)
