"""What a file's path says about its language: `fr.json`, `app_fr.ts`, `fr/LC_MESSAGES/x.po`, `values-fr/`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.text.languages import closeness, is_code, is_language, primary, same_script, standard_tag

_ANDROID = re.compile(r"values(?:-(b\+[\w+]+|[a-z]{2,3}(?:-r[A-Z]{2})?)(?=-|$))?(-.*)?")
_ENDINGS = re.compile(r"(\.\w+)(\.(gz|bz2|xz))?$", re.IGNORECASE)


class Named(NamedTuple):
    """A path, cut around its language code."""

    before: str
    code: str  # "" if the path has none
    after: str

    @property
    def family(self) -> tuple[str, str]:
        """What the same file has in every language."""
        return self.before.rstrip("._-"), self.after

    @property
    def is_android(self) -> bool:
        return self.before.endswith("values-") and self.after.endswith(".xml")

    def path_for(self, language: str) -> Path:
        """The same file in `language`."""
        if self.is_android:
            tag = standard_tag(language)
            code = re.sub("-(?=[A-Z]{2}$)", "-r", tag) if len(tag) <= 5 else "b+" + tag.replace("-", "+")
        else:
            code = standard_tag(language, "_") if self.after == ".properties" else language
        return Path(self.before + code + self.after)


def _code_in(name: str, languages: Sequence[str], is_expected: bool) -> int | None:
    """Where the language code that ends `name` starts.

    Words such as `src` and `run` are codes too, so three letters count only where a code `is_expected`.
    """
    for start in [0, *(found.end() for found in re.finditer("[._-]", name))]:
        code = name[start:]
        pair = re.fullmatch("([a-z]+)[_-]([a-z]+)", code)  # `en-fr` is two languages, and `pt-br` is one
        if pair and pair[1] != pair[2] and primary(pair[2]) in map(primary, languages):
            continue
        is_plain = len(code) != 3 or (is_expected and start == 0)
        if (is_plain and is_language(code)) or (
            is_code(code) and any(closeness(wanted, code) for wanted in languages)
        ):
            return start
    return None


def best_code(wanted: str, codes: Sequence[str]) -> str | None:
    """Of `codes`, the one that answers best to `wanted`, if any does."""
    near = [code for code in codes if closeness(wanted, code)]
    return max(near, key=lambda code: (same_script(wanted, code), closeness(wanted, code)), default=None)


def named_pair(path: Path) -> tuple[str, str] | None:
    """The two languages in a name such as `news.en-de.tsv`, or in its folder's."""
    for name in path.name, path.parent.name:
        for found in re.finditer(r"(?<![a-zA-Z])(?=([a-z]{2,3})[-_2]([a-z]{2,3})(?![a-zA-Z]))", name):
            if is_language(found[1]) and is_language(found[2]):
                return found[1], found[2]
    return None


def parse_name(path: Path, languages: Sequence[str]) -> Named:
    """Looks at the file's name, then at its folder; and further up for one of `languages` or LC_MESSAGES.

    The default file of Android or Java has no code, but a place for one.
    """
    text, folder = str(path), len(str(path)) - len(path.name)
    if path.suffix == ".xml" and (android := _ANDROID.fullmatch(path.parent.name)):
        return Named(
            str(path.parent.with_name("values-")), android[1] or "", f"{android[2] or ''}/{path.name}"
        )
    stem = _ENDINGS.sub("", path.name)
    in_name = _code_in(stem, languages, path.suffix in (".po", ".mo"))
    places = [] if in_name is None else [(folder + in_name, folder + len(stem))]
    for depth, parent in enumerate(path.parents[:3]):
        code = parent.name.removesuffix(".lproj")
        is_locale = depth == 0 or (depth == 1 and path.parent.name == "LC_MESSAGES")
        wanted = is_code(code) and any(closeness(language, code) for language in languages)
        if (wanted or is_locale) and _code_in(code, languages, path.parent.name == "LC_MESSAGES") == 0:
            start = len(str(parent)) - len(parent.name)
            # `de/my.json` is German, but `de/fr.json` may be French.
            ours = places and any(closeness(language, text[slice(*places[0])]) for language in languages)
            sure = path.parent.name == "LC_MESSAGES" or (wanted and depth == 0 and not ours)
            places.insert(0 if sure else len(places), (start, start + len(code)))
            break
    if places:
        start, end = places[0]
        return Named(text[:start], text[start:end], text[end:])
    return Named(text[: folder + len(stem)] + "_", "", text[folder + len(stem) :])
