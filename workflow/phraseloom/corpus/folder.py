"""The folder that the corpus stage writes. Its names are spelt here and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from phraseloom.files import PathLike, read_record, write_record
from phraseloom.text.segment import Segment

DEV = "dev"
PIPELINE_FILE, EXAMPLES_FILE, CLEANING_FILE = "pipeline.json", "examples.parquet", "cleaning.json"
NOTICES_FILE = "NOTICE"  # the licences of the background, which go wherever a system goes
TRAINING_FILES = "train.source", "train.target"
_SET = "set", 1


class CorpusFolder:
    """The paths in a corpus's folder. A packed system keeps its pipeline and examples by the same names."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.pipeline, self.examples = self.path / PIPELINE_FILE, self.path / EXAMPLES_FILE
        self.cleaning, self.dropped = self.path / CLEANING_FILE, self.path / "dropped.tsv"
        self.source, self.target = (self.path / name for name in TRAINING_FILES)
        self.sets, self.memory = self.path / "sets", self.path / "memory"
        self.held_out = self.path / "held_out"  # a folder with the training files of those pairs
        self.borrowed = (
            self.path / "borrowed.json"
        )  # the background's pairs that join a small dev set in tuning
        self.notices, self.candidates = self.path / NOTICES_FILE, self.path / "candidates.tsv"


class PooledFolder(CorpusFolder):
    """Its training files are those of `own`, followed by those of `background`."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self.own, self.background = CorpusFolder(self.path / "own"), CorpusFolder(self.path / "background")


@dataclass(frozen=True)
class EvaluationSet:
    source: list[str]
    source_tokens: list[str]
    references: list[list[str]]  # a list of lines for each reference
    reference_tokens: list[list[str]]
    contexts: Sequence[str] = ()  # these two as in `Segment`, for each line or for none
    forms: Sequence[str] = ()

    def segments(self) -> list[Segment]:
        return [
            Segment(*fields) for fields in zip_longest(self.source, self.contexts, self.forms, fillvalue="")
        ]

    def __add__(self, other: "EvaluationSet") -> "EvaluationSet":
        """`other` has one reference, which it repeats as often as this set has some."""
        _, contexts, forms = zip(*self.segments(), *other.segments(), strict=True)
        return EvaluationSet(
            self.source + other.source,
            self.source_tokens + other.source_tokens,
            [lines + other.references[0] for lines in self.references],
            [lines + other.reference_tokens[0] for lines in self.reference_tokens],
            contexts,
            forms,
        )


class Written(NamedTuple):
    """A pair as its file had it, for the translation memory."""

    source: str
    target: str
    context: str = ""
    form: str = ""
    held_out: bool = False  # whether the scored system must not see it

    @property
    def segment(self) -> Segment:
        return Segment(self.source, self.context, self.form)


def _read(path: Path) -> EvaluationSet:
    record = read_record(path, *_SET)
    return EvaluationSet(*(record.get(field, ()) for field in EvaluationSet.__dataclass_fields__))


def read_set(corpus: PathLike, name: str) -> EvaluationSet:
    return _read(CorpusFolder(corpus).sets / f"{name}.json")


def write_set(corpus: PathLike, name: str, content: EvaluationSet) -> None:
    write_record(CorpusFolder(corpus).sets / f"{name}.json", *_SET, vars(content))


def write_borrowed(corpus: PathLike, content: EvaluationSet) -> None:
    write_record(CorpusFolder(corpus).borrowed, *_SET, vars(content))


def tuning_set(corpus: PathLike) -> EvaluationSet:
    """The dev set, followed by any pairs that it borrows. Those are tuned on, but never scored."""
    dev, borrowed = read_set(corpus, DEV), CorpusFolder(corpus).borrowed
    return dev + _read(borrowed) if borrowed.is_file() else dev


def set_names(corpus: PathLike) -> list[str]:
    """The corpus's sets, dev first."""
    names = [path.stem for path in CorpusFolder(corpus).sets.glob("*.json")]
    return sorted(names, key=lambda name: (name != DEV, name))


def all_segments(corpus: PathLike) -> list[Segment]:
    """The sources of the tuning set, and then those of each test set."""
    sets = (tuning_set(corpus) if name == DEV else read_set(corpus, name) for name in set_names(corpus))
    return [segment for one in sets for segment in one.segments()]
