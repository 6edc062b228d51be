"""A sentence model's translations of the dev and test sets, stored once for all tuning runs and systems."""

from collections.abc import Sequence

import pyarrow as pa

from phraseloom.corpus.folder import CorpusFolder, all_segments
from phraseloom.files import PathLike
from phraseloom.memory.matches import scored_memory
from phraseloom.phrases.table import open_table, write_table
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.pretrained import Draft, Pretrained
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.read.tasks import Reader, all_tasks
from phraseloom.translate.read.terms import Terms
from phraseloom.translate.sentence_models import SentenceModel


def _pieces(corpus: PathLike) -> list[Piece]:
    """Each that will be searched, which is none that the memory answers."""
    folder = CorpusFolder(corpus)
    pipeline = TextPipeline.load(folder.pipeline)
    memory = scored_memory(folder.memory) if folder.memory.exists() else None
    tasks = all_tasks(Reader(pipeline, Terms((), pipeline), memory)(all_segments(corpus)))
    return [piece for task in tasks for piece in task.pieces]


def write_proposals(corpus: PathLike, model: SentenceModel, output: PathLike) -> None:
    pieces = _pieces(corpus)
    columns = {
        "source": pa.array(map(model.reading, pieces), pa.string()),
        "translations": pa.array(model.propose(pieces), pa.list_(pa.string())),
    }
    write_table(pa.table(columns), output)


class StoredProposals(SentenceModel):
    """Takes the model's place in the jobs that search, so that they need not load it."""

    def __init__(self, path: PathLike) -> None:
        self._lists = {row["source"]: row["translations"] for row in open_table(path).read().to_pylist()}

    def propose(self, pieces: Sequence[Piece]) -> list[list[str]]:
        return [self._lists[self.reading(piece)] for piece in pieces]


def write_drafts(corpus: PathLike, model: Pretrained, output: PathLike) -> None:
    readings = list(map(model.reading, _pieces(corpus)))
    drafts = [[draft._asdict() for draft in some] for some in model.drafts(readings)]
    fields = {name: pa.float64() if name == "score" else pa.string() for name in Draft._fields}
    columns = {
        "source": pa.array(readings, pa.string()),
        "drafts": pa.array(drafts, pa.list_(pa.struct(fields))),
    }
    write_table(pa.table(columns), output)


def read_drafts(path: PathLike) -> tuple[list[str], dict[str, list[Draft]]]:
    """What the model read of each piece in turn, and its drafts of each reading."""
    rows = open_table(path).read().to_pylist()
    return [row["source"] for row in rows], {
        row["source"]: [Draft(**d) for d in row["drafts"]] for row in rows
    }
