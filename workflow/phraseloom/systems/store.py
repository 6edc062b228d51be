"""A system, and the folder that holds it.

`system.json` has the weights and settings, and names the models by paths relative to itself: into the
results tree, or, once packed, into the same folder. Nothing in any of them is code.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from phraseloom.arrays import Floats
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import UNEXPLAINED, Layout, Weights
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.settings import DecodeSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.lm.model import LanguageModel
from phraseloom.settings import build
from phraseloom.systems.rerank import Proposer, SentenceFeature
from phraseloom.text.pipeline import TextPipeline

KIND, FORMAT_VERSION = "system", 2  # version 1 has no `proposer`
FILE = "system.json"


@dataclass(frozen=True)
class System:
    """A system that is ready to translate."""

    pipeline: TextPipeline
    decoder: Decoder
    weights: Floats
    rerankers: Sequence[SentenceFeature] = ()
    rerank_weights: Floats | None = None  # of the decoder's features, then of the rerankers
    aliases: Mapping[str, str] = field(default_factory=dict)  # a moses.ini's own names for features
    proposer: Proposer | None = None

    @property
    def layout(self) -> Layout:
        own = UNEXPLAINED if self.proposer else ()
        return self.decoder.layout.extended([*own, *(feature.name for feature in self.rerankers)])


@dataclass(frozen=True)
class Parts:
    """Where the decoder's models are."""

    pipeline: Path
    index: Path
    language_model: Path

    def decoder(self, settings: DecodeSettings) -> tuple[TextPipeline, Decoder]:
        pipeline, index = TextPipeline.load(self.pipeline), PhraseIndex.load(self.index)
        protection = None if pipeline.tokenized else pipeline.protected
        model = LanguageModel.load(self.language_model)
        return pipeline, Decoder(index, model, list(index.columns), settings, protection)


@dataclass(frozen=True)
class Description:
    """What `system.json` says."""

    parts: Parts
    table: Path  # the Parquet table behind the index, for exporting and looking up
    settings: DecodeSettings
    weights: Weights
    rerankers: Mapping[str, Sequence[Path]] = field(default_factory=dict)  # feature: models
    rerank_weights: Weights | None = None
    proposer: Path | None = None  # the model whose own translations join the lists

    def save(self, folder: PathLike, home: PathLike | None = None) -> None:
        """Write `system.json` into `folder`, with paths as seen from `home`, by default that folder."""

        def relative(path: Path) -> str:
            # The last part stays as it is: under `--cache` it is a link to a folder that may be emptied.
            return Path(
                os.path.relpath(path.parent.resolve() / path.name, Path(home or folder).resolve())
            ).as_posix()

        record = {
            "parts": {name: relative(path) for name, path in asdict(self.parts).items()},
            "table": relative(self.table),
            "settings": asdict(self.settings),
            "weights": self.weights,
            "rerankers": {name: list(map(relative, models)) for name, models in self.rerankers.items()},
            "rerank_weights": self.rerank_weights,
            "proposer": self.proposer and relative(self.proposer),
        }
        write_record(Path(folder) / FILE, KIND, FORMAT_VERSION, record)

    @classmethod
    def load(cls, folder: PathLike) -> "Description":
        home = Path(folder)
        record = read_record(home / FILE, KIND, FORMAT_VERSION)
        try:
            description = cls(
                Parts(**{name: home / path for name, path in record["parts"].items()}),
                home / record["table"],
                build(DecodeSettings, record["settings"]),
                record["weights"],
                {name: [home / path for path in models] for name, models in record["rerankers"].items()},
                record["rerank_weights"],
                home / record["proposer"] if record.get("proposer") else None,
            )
        except (KeyError, TypeError, AttributeError):
            raise damaged(home / FILE) from None
        for path in asdict(description.parts).values():
            if not path.exists():
                raise UserError(
                    f"needs {os.path.normpath(path)}, which is not there. To move a system out of its "
                    "results folder, use `phraseloom pack`.",
                    home,
                )
        return description

    def system(self, threads: int = 1) -> System:
        pipeline, decoder = self.parts.decoder(self.settings)
        rerankers = [SentenceFeature(name, models, threads) for name, models in self.rerankers.items()]
        proposer = Proposer(self.proposer, threads) if self.proposer else None
        system = System(pipeline, decoder, decoder.layout.vector(self.weights), rerankers, proposer=proposer)
        if self.rerank_weights is None:
            return system
        return replace(system, rerank_weights=system.layout.vector(self.rerank_weights))
