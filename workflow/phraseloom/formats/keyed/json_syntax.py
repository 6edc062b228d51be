"""Which library reads a JSON catalogue. The format does not say, so its place and its texts must."""

import re
from collections.abc import Iterable
from pathlib import Path

from phraseloom.formats.settings import Syntax
from phraseloom.text.markup.icu import has_choices

_SIGNS = {
    Syntax.I18NEXT: re.compile(r"\{\{[^{}]*\}\}(?!\})|\$t\("),
    Syntax.VUE: re.compile(r"(?<!\w)@(\.\w+)?:[\w({]|\{'[@|{}$]'\}|\{(n|count)\}.* \| | \| .*\{(n|count)\}"),
}


def _flutter_escapes(path: Path) -> bool:
    settings = (folder / "l10n.yaml" for folder in path.absolute().parents)
    found = next(filter(Path.is_file, settings), None)
    return bool(found and re.search(rb"(?m)^use-escaping: *true", found.read_bytes()))


def json_syntax(path: Path, texts: Iterable[str], has_descriptors: bool) -> Syntax:
    """`has_descriptors` says that the texts stand under `defaultMessage`, as FormatJS extracts them."""
    if path.suffix.lower() == ".arb":
        return Syntax.ICU if _flutter_escapes(path) else Syntax.FLUTTER
    if path.absolute().parent.parent.name == "_locales":
        return Syntax.CHROME
    texts = list(texts)
    plain = [text for text in texts if not has_choices(text)]
    votes = {Syntax.ICU: len(texts) - len(plain) + has_descriptors}
    votes |= {
        syntax: sum(bool(sign.search(text[:2000])) for text in plain) for syntax, sign in _SIGNS.items()
    }
    if votes[Syntax.ICU] and votes[Syntax.I18NEXT]:  # as with Angular's MessageFormat: only choices are ICU's
        return Syntax.BRACES
    return max(votes, key=votes.__getitem__) if any(votes.values()) else Syntax.BRACES
