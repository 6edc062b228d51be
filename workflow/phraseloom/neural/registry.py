"""The scorers that a system can add to the baseline. Importing this module does not import torch."""

import pkgutil
import re
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Literal

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.neural.settings import (
    AttentionSettings,
    CslmSettings,
    NetworkSettings,
    PhraseScorerSettings,
    ReverseAttentionSettings,
    RnnSettings,
    SentenceScorerSettings,
)
from phraseloom.progress import log

if TYPE_CHECKING:
    from phraseloom.neural.network import Network


@dataclass(frozen=True)
class Scorer:
    """A kind of network: a phrase scorer adds a column to the table, a sentence scorer reranks."""

    kind: Literal["phrase", "sentence"]
    settings: type[NetworkSettings]
    network: str  # `module:Class`, imported when it is needed
    revision: int = 1  # goes up when the same data and settings start to give another model
    ignores: tuple[str, ...] = ()  # those of its settings that the network never reads

    def idle(self, settings: NetworkSettings) -> dict[str, str]:
        """The settings that have no effect, each with the circumstance."""
        return settings.idle() | dict.fromkeys(self.ignores, "to this kind of network")

    def network_class(self) -> "type[Network]":
        return pkgutil.resolve_name(self.network)


_SUBWORDS = "initialisation", "shortlist"
_UNTIED = "initialisation", "tied"
_VECTORS_ONLY = *_UNTIED, "head_words", "hidden", "dropout"
_ATTENTION = "phraseloom.neural.models.attention:Attention"
_phrase = partial(Scorer, "phrase", PhraseScorerSettings)
_sentence = partial(Scorer, "sentence", SentenceScorerSettings)
SCORERS: dict[str, Scorer] = {
    "rnn": Scorer("phrase", RnnSettings, "phraseloom.neural.models.encoder_decoder:EncoderDecoder"),
    "cslm": Scorer("sentence", CslmSettings, "phraseloom.neural.models.cslm:Cslm"),
    "attention": Scorer("sentence", AttentionSettings, _ATTENTION, 2, _SUBWORDS),
    "attention_reverse": Scorer("sentence", ReverseAttentionSettings, _ATTENTION, 2, _SUBWORDS),
    "schwenk": _phrase("phraseloom.neural.rivals.schwenk:Schwenk", ignores=_UNTIED),
    "devlin": _sentence("phraseloom.neural.rivals.devlin:Devlin", ignores=_UNTIED),
    "zou": _phrase("phraseloom.neural.rivals.zou:Zou", ignores=_VECTORS_ONLY),
    "chandar": _phrase("phraseloom.neural.rivals.chandar:Chandar", ignores=_UNTIED),
    "socher": _phrase("phraseloom.neural.rivals.socher:Socher", ignores=_VECTORS_ONLY),
    "auli": _sentence("phraseloom.neural.rivals.auli:Auli", ignores=("initialisation",)),
    "kalchbrenner": _phrase(
        "phraseloom.neural.rivals.kalchbrenner:Kalchbrenner", ignores=("initialisation",)
    ),
}
UNKNOWN_WORDS = "wp"  # the paper's word penalty; not the decoder's WordPenalty0
ENTRY_POINTS = "phraseloom.scorers"


@cache
def _plugged_in() -> dict[str, Scorer]:
    """The scorers of other packages. One that cannot be used gets a warning, and stops nothing else."""
    from importlib.metadata import entry_points

    found: dict[str, Scorer] = {}
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            scorer = point.load()
            if not isinstance(scorer, Scorer):
                raise TypeError("it is not a phraseloom.scorers.Scorer")
            if point.name in SCORERS | found or not re.fullmatch(r"[A-Za-z0-9][\w-]*", point.name):
                raise ValueError("its name is taken, or holds more than letters, digits, - and _")
        except Exception as error:
            message = "The scorer '%s' (%s) is left out: %s. Mend or uninstall its package."
            log.warning(message, point.name, point.value, error)
        else:
            found[point.name] = scorer
    return found


def all_scorers() -> dict[str, Scorer]:
    """Ours, and those that installed packages register under the entry point `phraseloom.scorers`."""
    return SCORERS | _plugged_in()


def find_scorer(name: str, path: PathLike | None = None) -> Scorer:
    """The scorer registered as `name`; `path` is the file that asked for it."""
    if scorer := SCORERS.get(name) or _plugged_in().get(name):
        return scorer
    known = ", ".join(all_scorers())
    raise UserError(f"there is no scorer '{name}'. Install its package, or choose one of: {known}.", path)
