"""A sentence model's translations of the dev and test sets, stored once for all tuning runs and systems."""

from collections.abc import Sequence

import pyarrow as pa

from phraseloom.corpus.folder import CorpusFolder, all_segments
from phraseloom.files import PathLike
from phraseloom.memory.matches import scored_memory
from phraseloom.phrases.table import open_table, write_table
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.read.sources import Piece
from phraseloom.translate.read.tasks import Reader, all_tasks
from phraseloom.translate.read.terms import Terms
from phraseloom.translate.sentence_models import SentenceModel


def _key(piece: Piece) -> str:
    """All that a model may read of a piece: its tokens, and the same in the case that they were typed in."""
    return f"{' '.join(piece.tokens)}\t{' '.join(piece.typed)}"


def write_proposals(corpus: PathLike, model: SentenceModel, output: PathLike) -> None:
    """Translate each piece that will be searched, which is none that the memory answers."""
    folder = CorpusFolder(corpus)
    pipeline = TextPipeline.load(folder.pipeline)
    memory = scored_memory(folder.memory) if folder.memory.exists() else None
    tasks = all_tasks(Reader(pipeline, Terms((), pipeline), memory)(all_segments(corpus)))
    pieces = [piece for task in tasks for piece in task.pieces]
    columns = {
        "source": pa.array(map(_key, pieces), pa.string()),
        "translations": pa.array(model.propose(pieces), pa.list_(pa.string())),
    }
    write_table(pa.table(columns), output)


class StoredProposals(SentenceModel):
    """Takes the model's place in the jobs that search, so that they need not load it."""

    def __init__(self, path: PathLike) -> None:
        self._lists = {row["source"]: row["translations"] for row in open_table(path).read().to_pylist()}

    def propose(self, pieces: Sequence[Piece]) -> list[list[str]]:
        return [self._lists[_key(piece)] for piece in pieces]
