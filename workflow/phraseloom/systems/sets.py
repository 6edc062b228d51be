"""Dev and test sets, as the corpus stage stores them."""

from dataclasses import dataclass
from pathlib import Path

from phraseloom.files import PathLike, read_record

DEV = "dev"


@dataclass(frozen=True)
class EvaluationSet:
    source: list[str]
    source_tokens: list[str]
    references: list[list[str]]  # a list of lines for each reference
    reference_tokens: list[list[str]]


def read_set(corpus: PathLike, name: str) -> EvaluationSet:
    record = read_record(Path(corpus) / "sets" / f"{name}.json", "set", 1)
    return EvaluationSet(*(record[field] for field in EvaluationSet.__dataclass_fields__))


def set_names(corpus: PathLike) -> list[str]:
    """The corpus's sets, dev first."""
    names = [path.stem for path in (Path(corpus) / "sets").glob("*.json")]
    return sorted(names, key=lambda name: (name != DEV, name))


def all_sources(corpus: PathLike) -> list[str]:
    """The tokenised sources of every set, one set after the other."""
    return [line for name in set_names(corpus) for line in read_set(corpus, name).source_tokens]
