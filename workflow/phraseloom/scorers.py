"""The scorers that a system can add to the baseline. Importing this module does not import torch."""

import pkgutil
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.neural.settings import CslmSettings, NetworkSettings, RnnSettings, TrainingData

if TYPE_CHECKING:
    from phraseloom.neural.network import Network
    from phraseloom.neural.scoring import TrainedScorer


@dataclass(frozen=True)
class Scorer:
    """A kind of network: a phrase scorer adds a column to the table, a sentence scorer reranks."""

    kind: Literal["phrase", "sentence"]
    settings: type[NetworkSettings]
    network: str  # `module:Class`, imported when it is needed
    revision: int = 1  # goes up when the same data and settings start to give another model

    def trains_on(self, settings: NetworkSettings) -> TrainingData:
        return settings.trains_on()

    def network_class(self) -> "type[Network]":
        return pkgutil.resolve_name(self.network)


SCORERS: dict[str, Scorer] = {
    "rnn": Scorer("phrase", RnnSettings, "phraseloom.neural.encoder_decoder:EncoderDecoder"),
    "cslm": Scorer("sentence", CslmSettings, "phraseloom.neural.cslm:Cslm"),
}
UNKNOWN_WORDS = "wp"  # the paper's word penalty; not the decoder's WordPenalty0


def find_scorer(name: str, path: PathLike | None = None) -> Scorer:
    """The scorer registered as `name`; `path` is the file that asked for it."""
    if name not in SCORERS:
        raise UserError(f"there is no scorer '{name}'. The scorers are: {', '.join(SCORERS)}.", path)
    return SCORERS[name]


def load_scorer(folder: PathLike, threads: int | None = None, device: str = "auto") -> "TrainedScorer":
    """The trained model in `folder`, ready for `score` (phrases) or `score_sentences`."""
    from phraseloom.neural.scoring import TrainedScorer

    return TrainedScorer(folder, threads, device)
