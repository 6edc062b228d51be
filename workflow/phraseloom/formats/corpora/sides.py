"""Files of line-aligned text, each with one language, as their names describe them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from phraseloom.formats.registry import LINE_ALIGNED, Kind, by_suffix, corpus_suffixes, extension, plain_name
from phraseloom.text.languages import closeness, is_code, is_language, same_script
from phraseloom.text.lines import read_bytes

_SPLIT = re.compile(r"(.+)\.(dev|devtest|test|train|valid)")  # FLORES puts the language first
_REFERENCE_NUMBER = re.compile(r"(?:\.?ref|\.)?(\d{1,2})$")
_BINARY = re.compile(rb"PK\x03\x04|.{257}ustar|\xde\x12\x04\x95|\x95\x04\x12\xde", re.DOTALL)  # zip, tar, MO


class Side(NamedTuple):
    """What the name of a file with one language says."""

    stem: str
    language: int  # 0 for the source, 1 for the target
    closeness: int
    number: int  # of the reference; -1 if it has none
    path: Path
    in_script: bool  # False for `x.zh_TW` when `zh` is wanted


def side_of(path: Path, languages: Sequence[str]) -> Side | None:
    """Reads names such as `train.en`, `test.fr.1.gz`, `x_en-US.txt`, `eng_Latn.dev` and `x-ref.fr.sgm`.

    A suffix that is one of `languages` wins over a format if the file is text: `train.tar` may be Rarámuri.
    """
    name = plain_name(path)
    stem = Path(name).stem if by_suffix(path, Kind.ALIGNED) else name
    if extension(path) not in corpus_suffixes() and (side := _side(stem, path, languages)):
        return side
    for whole in name, path.name:
        if any(closeness(wanted, Path(whole).suffix[1:]) for wanted in languages) and not _is_binary(path):
            return _side(whole, path, languages)
    return None


def _is_binary(path: Path) -> bool:
    return path.is_file() and bool(_BINARY.match(read_bytes(path, 512)))


def _side(name: str, path: Path, languages: Sequence[str]) -> Side | None:
    if (split := _SPLIT.fullmatch(name)) and is_code(split[1]) and split[2] not in languages:
        name = f"{split[2]}.{split[1]}"
    numbered = _REFERENCE_NUMBER.search(name)
    if numbered and not name.endswith(tuple(languages)):
        name, number = name[: numbered.start()], int(numbered[1])
    else:
        number = -1
    if len(languages) == 2 and name.endswith(("-".join(languages), "-".join(languages[::-1]))):
        return None
    for start in [0, *(found.end() for found in re.finditer("[._-]", name))]:
        code = name[start:]
        scores = [closeness(wanted, code) if is_code(code) or code == wanted else 0 for wanted in languages]
        if any(scores):
            stem = re.sub(r"[._-](src|ref)$", "", name[: max(start - 1, 0)])
            language = scores.index(max(scores))
            return Side(stem, language, max(scores), number, path, same_script(languages[language], code))
    return None


def is_lone_table(side: Side) -> bool:
    """Whether a file such as Tatoeba's `fra.txt` holds both languages, though it is named for one."""
    if format := corpus_suffixes().get(extension(side.path)):
        return not format.is_binary  # text under a binary format's suffix, as in `train.tar`, is one side
    if side.path.suffix not in LINE_ALIGNED.suffixes or not side.path.is_file():
        return False
    lines = read_bytes(side.path, 4096).splitlines()
    return 2 * sum(b"\t" in line for line in lines) > len(lines)


def stems_of_others(files: Iterable[Path], languages: Sequence[str]) -> set[tuple[Path, str]]:
    """The folders and prefixes of the files in other languages, such as `x.de`."""
    sides = (
        side_of(path, [code])
        for path in files
        for code in {*re.split("[._-]", path.name), *path.name.split(".")}
        if is_language(code) and not any(closeness(one, code) and same_script(one, code) for one in languages)
    )
    return {(side.path.parent, side.stem) for side in sides if side}
