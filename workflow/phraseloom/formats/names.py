"""Which language a path names: `fr.json`, `app_fr.ts`, `fr/LC_MESSAGES/x.po`, `values-fr/strings.xml`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from phraseloom.formats.registry import Kind, Naming, by_suffix, plain_name
from phraseloom.text.languages import closeness, is_code, is_language, primary, same_script, standard_tag

_ANDROID = re.compile(r"values(?:-(b\+[\w+]+|[a-z]{2,3}(?:-r[A-Z]{2})?)(?=-|$))?(-.*)?")
# Looser than BCP 47, because projects have files such as `kab-KAB.json` and `de_formal.json`.
_LIKE_A_CODE = re.compile(r"[a-zA-Z]{2,3}([-_+@][a-zA-Z\d]{1,8}){0,3}")
_LOCALE_FOLDER = re.compile(r"_?locales?|i18n|l10n|lang(uage)?s?|translations?", re.IGNORECASE)
_ANDROID_CODES = {"he": "iw", "id": "in", "yi": "ji"}  # Android keeps to codes that ISO has withdrawn
_FOLDERS_ABOVE = 3  # how far up a language is looked for, outside the folder that the user named
_SITE_DEPTH = 10  # likewise for a page that is trained on


class LocalePath(NamedTuple):
    """A path, cut around its language code: `po/app_`, `fr` and `.ts`."""

    before: str
    code: str  # "" if the path has none
    after: str
    is_android: bool = False  # the code is a qualifier of a `values` folder

    @property
    def family(self) -> tuple[str, str]:
        """What the same file has in every language."""
        return self.before.rstrip("._-"), self.after

    @property
    def in_folder(self) -> bool:
        return "/" in self.after

    def path_for(self, language: str) -> Path:
        """The same file in `language`."""
        naming = _naming(Path("x" + self.after))
        if self.is_android:
            first, dash, rest = standard_tag(language).partition("-")
            tag = _ANDROID_CODES.get(first, first) + dash + rest
            language = re.sub("-(?=[A-Z]{2}$)", "-r", tag) if len(tag) <= 5 else "b+" + tag.replace("-", "+")
        elif self.before.endswith("_locales/") or (
            not self.in_folder and naming in (Naming.JAVA, Naming.UNDERSCORE)
        ):
            language = standard_tag(language, "_")
        elif naming in (Naming.DOTNET, Naming.APPLE):
            language = standard_tag(language)
        return Path(self.before + language + self.after)


def _naming(path: Path) -> Naming:
    format = by_suffix(path, Kind.KEYED, Kind.PROSE)
    return format.naming if format else Naming.DOT


def without_code(path: Path) -> LocalePath:
    """`path`, cut where a code would go."""
    stem = Path(plain_name(path)).stem
    separator = "_" if _naming(path) in (Naming.JAVA, Naming.UNDERSCORE) else "."
    return LocalePath(str(path.parent / stem) + separator, "", path.name[len(stem) :])


def _android(path: Path) -> LocalePath | None:
    if (found := _ANDROID.fullmatch(path.parent.name)) and _naming(path) is Naming.ANDROID:
        before = str(path.parent.with_name("values-"))
        code = re.sub(r"^(b\+)?(in|ji)\b", lambda old: {"in": "id", "ji": "yi"}[old[2]], found[1] or "")
        return LocalePath(before, code, f"{found[2] or ''}/{path.name}", is_android=True)
    return None


def _apple_base(path: Path) -> LocalePath | None:
    """Base.lproj has the texts that no language's folder has."""
    if path.parent.name == "Base.lproj":
        return LocalePath(str(path.parent).removesuffix("Base.lproj"), "", f".lproj/{path.name}")
    return None


def _may_be_code(text: str, languages: Sequence[str]) -> bool:
    pair = re.fullmatch("([a-z]+)[_-]([a-z]+)", text)  # `en-fr` is two languages, and `pt-br` is one
    is_pair = pair and pair[1] != pair[2] and primary(pair[2]) in map(primary, languages)
    return not is_pair and bool(_LIKE_A_CODE.fullmatch(text) or is_code(text))


def _is_wanted(code: str, languages: Sequence[str]) -> bool:
    return any(closeness(language, code) >= (1 if is_code(code) else 3) for language in languages)


def _in_file_name(path: Path, languages: Sequence[str]) -> Iterator[LocalePath]:
    """Each ending of the name that may be a code, the longest first. In LC_MESSAGES, none is."""
    folder, stem = str(path).removesuffix(path.name), Path(plain_name(path)).stem
    for start in [0, *(found.end() for found in re.finditer("[._-]", stem))]:
        if path.parent.name != "LC_MESSAGES" and _may_be_code(stem[start:], languages):
            yield LocalePath(folder + stem[:start], stem[start:], path.name[len(stem) :])


def _candidates(
    path: Path, languages: Sequence[str], top: Path, reach: int = _FOLDERS_ABOVE
) -> dict[LocalePath, bool]:
    """Each part of the path that may be a code, the nearest first, and whether it is within `top`."""
    found = dict.fromkeys(_in_file_name(path, languages), True)
    for depth, parent in enumerate(path.parents):
        if not _may_be_code(code := parent.name.removesuffix(".lproj"), languages):
            continue
        if (is_within := parent.is_relative_to(top)) or depth < reach:
            start = len(str(parent)) - len(parent.name)
            found[LocalePath(str(path)[:start], code, str(path)[start + len(code) :])] = is_within
    return found


def _is_other_language(name: LocalePath, has_default: bool = False) -> bool:
    """Whether a code that was not asked for is a language, and not a word as in `src/` and `how-to.md`.

    `has_default` says that the same file is there without the code.
    """
    if name.in_folder:
        in_locales = _LOCALE_FOLDER.fullmatch(Path(name.before).name) or "/LC_MESSAGES/" in name.after
        in_locales = in_locales or name.after.startswith(".lproj")
        return bool(in_locales) or (len(name.code) != 3 and is_language(name.code))
    if by_suffix(Path("x" + name.after), Kind.PROSE) and not name.before.endswith("."):
        return has_default and is_language(name.code) and name.code.lower().startswith(primary(name.code))
    return has_default or is_language(name.code)


def parse_name(path: Path, languages: Sequence[str]) -> LocalePath:
    """The language in the file's name or its folder's, or else one of `languages` further up."""
    return _android(path) or _apple_base(path) or _parsed(path, tuple(languages))


@lru_cache(maxsize=1 << 15)  # finding a corpus asks several times for each file
def _parsed(path: Path, languages: Sequence[str]) -> LocalePath:
    top = path.parent.parent if path.parent.name == "LC_MESSAGES" else path.parent
    names = _candidates(path, languages, top, _SITE_DEPTH if by_suffix(path, Kind.PROSE) else _FOLDERS_ABOVE)
    wanted = [name for name in names if _is_wanted(name.code, languages)]
    others = [name for name in names if is_language(name.code) and _is_other_language(name)]
    near = [name for name in (*wanted, *others) if names[name]]
    return [*near, *wanted, without_code(path)][0]


def android_source(name: LocalePath) -> Path | None:
    """For a translation with no namesake in `values`: a file there, whose folder has the keys."""
    folder = Path(name.before.removesuffix("-") + name.after).parent
    return next(iter(sorted(folder.glob("*strings*.xml"))), None) if name.code else None


def best_code(wanted: str, codes: Sequence[str]) -> str | None:
    """Of `codes`, the one that answers best to `wanted`, if any does."""
    near = [code for code in codes if closeness(wanted, code)]
    return max(near, key=lambda code: (same_script(wanted, code), closeness(wanted, code)), default=None)


class LocaleFiles:
    """Finds a file's language with the help of the files beside it, and its versions in other languages.

    `languages` are the source and any target. Each folder is listed once.
    """

    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages
        self._families, self._folders = cache(self._list_families), cache(self._list_folders)

    def _list_families(self, folder: Path) -> dict[tuple[str, str], dict[str, Path]]:
        families: dict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            for name in without_code(path), *_in_file_name(path, self.languages):
                families[name.family][name.code] = path
        return families

    def _list_folders(self, parent: Path) -> list[str]:
        names = sorted(path.name for path in parent.iterdir() if path.is_dir()) if parent.is_dir() else []
        codes = (name.removesuffix(".lproj") for name in names)
        return [code for code in codes if code.startswith("values") or _is_wanted(code, self.languages)]

    def _versions(self, name: LocalePath) -> dict[str, Path]:
        """The same file in the wanted languages and with no code. A language's folder may still lack it."""
        folder = Path(name.before + "x").parent
        if not name.in_folder:
            found = self._families(folder).get(name.family, {})
        elif name.is_android:
            paths = (folder / other / name.after.rpartition("/")[2] for other in self._folders(folder))
            found = {
                one.code: path for path in paths if (one := _android(path)) and one.family == name.family
            }
        else:
            found = {code: Path(name.before + code + name.after) for code in self._folders(folder)}
            found |= {"": Path(f"{name.before}Base{name.after}")} if name.after.startswith(".lproj") else {}
        return {code: path for code, path in found.items() if not code or _is_wanted(code, self.languages)}

    def name(self, path: Path, top: Path) -> LocalePath:
        """As `parse_name`, but anything is a code if it stands where a wanted language's does.

        So `xyz.json` beside `en.json` is never taken for a source. `top` is the folder that the user named.
        """
        if fixed := _android(path) or _apple_base(path):
            return fixed
        others = []
        for name, is_within in _candidates(path, self.languages, top).items():
            versions = self._versions(name)
            if (
                any(code and other != path and other.exists() for code, other in versions.items())
                or (name.before.endswith(".") and "" in versions)  # en/guide.fr.md beside en/guide.md
                or _is_wanted(name.code, self.languages if is_within else self.languages[:1])
            ):
                return name
            if is_within and _is_other_language(name, "" in versions):
                others.append(name)
        return [*others, without_code(path)][0]

    def source(self, name: LocalePath) -> Path | None:
        """The file in the source language, or else the one with no code."""
        present = {code: path for code, path in self._versions(name).items() if path.is_file()}
        source = present.get(best_code(self.languages[0], list(present)) or "")
        return android_source(name) if name.is_android and not source else source

    def target(self, name: LocalePath, source: Path, is_taken: Callable[[str], bool]) -> Path:
        """The target's file, or where it would be. One in another script (`zh-TW` for `zh`) will not do."""
        language, versions = self.languages[1], self._versions(name)
        codes = [
            code
            for code in versions
            if code and versions[code] != source and same_script(language, code) and not is_taken(code)
        ]
        code = best_code(language, sorted(codes, key=lambda code: not versions[code].exists()))
        return versions[code] if code else name.path_for(language)
