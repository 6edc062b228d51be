"""The pairs that passed the filters, before they are truecased: a line for each."""

from collections.abc import Iterator
from typing import NamedTuple

from phraseloom.corpus.folder import CorpusFolder, all_segments
from phraseloom.corpus.memory import key_of
from phraseloom.files import PathLike


class Candidate(NamedTuple):
    """No field holds a tab."""

    file: str
    line: str
    source: str
    target: str
    source_tokens: str
    target_tokens: str
    context: str
    form: str

    @classmethod
    def parse(cls, line: str) -> "Candidate":
        return cls(*line[:-1].split("\t"))


def background_pairs(background: PathLike) -> Iterator[Candidate]:
    """All the pairs of a folder from `prepare_background`, its spare ones too."""
    with CorpusFolder(background).candidates.open(encoding="utf-8", newline="\n") as lines:
        yield from map(Candidate.parse, lines)


def source_key(source: str) -> str:
    """A background pair would give away the translation of any source with the same key."""
    return key_of(source).casefold()


def evaluated_keys(corpus: PathLike) -> set[str]:
    return {source_key(segment.text) for segment in all_segments(corpus)}
