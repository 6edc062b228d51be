"""What a plug-in or a program needs to register, find and load a scorer. It does not import torch."""

from typing import TYPE_CHECKING

from phraseloom.files import PathLike
from phraseloom.neural.registry import ENTRY_POINTS, SCORERS, UNKNOWN_WORDS, Scorer, all_scorers, find_scorer

if TYPE_CHECKING:
    from phraseloom.neural.run.scoring import TrainedScorer

__all__ = ["ENTRY_POINTS", "SCORERS", "UNKNOWN_WORDS", "Scorer", "all_scorers", "find_scorer", "load_scorer"]


def load_scorer(folder: PathLike, threads: int | None = None, device: str = "auto") -> "TrainedScorer":
    """The trained model in `folder`, ready for `score` (phrases) or `score_sentences`."""
    from phraseloom.neural.run.scoring import TrainedScorer

    return TrainedScorer(folder, threads, device)
