"""Moses's n-best lists: `id ||| translation ||| name= values ... ||| total`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from phraseloom.decode import features
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.text.escape import escape
from phraseloom.text.lines import read_lines

_ORDER = (
    features.WORD_PENALTY,
    features.PHRASE_PENALTY,
    features.TRANSLATION,
    features.REORDERING,
    features.DISTORTION,
    features.LANGUAGE_MODEL,
)


class NBestEntry(NamedTuple):
    sentence: int
    translation: str
    features: Mapping[str, Sequence[float]]
    total: float


def format_entry(entry: NBestEntry, aliases: Mapping[str, str]) -> str:
    """The entry's line. As in Moses, the penalty for unknown words is in the total but is not listed.

    With `aliases`, a moses.ini's names for its features, only those features are listed.
    """
    extra = [name for name in entry.features if name not in (*_ORDER, features.UNKNOWN_PENALTY)]
    values = " ".join(
        f"{aliases.get(name, name)}= " + " ".join(f"{value + 0:.7g}" for value in entry.features[name])
        for name in (*_ORDER, *extra)
        if name in (aliases or entry.features)
    )
    return f"{entry.sentence} ||| {escape(entry.translation)} ||| {values} ||| {entry.total:.7g}\n"


def _parse(line: str) -> NBestEntry:
    sentence, translation, listed, total, *_ = line.split("|||")
    values: dict[str, list[float]] = {}
    name = None
    for word in listed.split():
        if word.endswith(("=", ":")):
            name = word[:-1]
            values.setdefault(name, [])
        else:
            values[name].append(float(word))  # type: ignore[index]
    return NBestEntry(int(sentence), translation.strip(" "), values, float(total))


def read_nbest(path: PathLike) -> Iterator[NBestEntry]:
    """The entries of a list. Fields after the total, such as word links, are passed over."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield _parse(line)
            except (ValueError, KeyError):
                raise UserError(
                    "expected `id ||| translation ||| name= values ... ||| total`. Correct this line.",
                    path,
                    number,
                ) from None
