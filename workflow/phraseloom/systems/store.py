"""A system, and the folder that holds it.

`system.json` has the weights and settings, and names the models by paths relative to itself: into the
results tree, or, once packed, into the same folder. Nothing in any of them is code. It also has a
fingerprint of each model, so that the weights are never used with models that they were not tuned for.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from phraseloom.arrays import Floats
from phraseloom.checksums import Fingerprint, changed_file, fingerprint, is_fingerprint, is_sealed
from phraseloom.corpus.memory import Store
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.features import UNEXPLAINED, Layout, Weights
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.settings import DecodeSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.lm.model import LanguageModel
from phraseloom.memory.matches import Memory, scored_memory
from phraseloom.pretrained import options
from phraseloom.pretrained.folder import require_transformers
from phraseloom.pretrained.plain import PlainModel
from phraseloom.pretrained.stored import StoredModel
from phraseloom.results import SYSTEM_FILE
from phraseloom.settings import build
from phraseloom.systems.cascade import Cut
from phraseloom.systems.confidence import Confidence
from phraseloom.systems.engine import Engine, layout_of
from phraseloom.systems.rerank import PlainFeature, Proposer, SentenceFeature
from phraseloom.text.pipeline import TextPipeline

# Version 3 may lack `corrections`.
# Version 2 has no `fingerprints`, memory, `confidence` or `cuts`; version 1 no `proposer` either.
KIND, FORMAT_VERSION = "system", 3
FILE = SYSTEM_FILE


@dataclass(frozen=True)
class System:
    """A system that is ready to translate."""

    pipeline: TextPipeline
    decoder: Decoder
    weights: Floats
    rerankers: Sequence[SentenceFeature | PlainFeature] = ()
    rerank_weights: Floats | None = None  # of the decoder's features, then of the rerankers
    aliases: Mapping[str, str] = field(default_factory=dict)  # a moses.ini's own names for features
    proposer: Proposer | None = None
    memory: Memory | None = None
    confidence: Confidence | None = None
    pretrained: PlainModel | None = None
    cuts: Sequence[Cut] = ()

    def learning_memory(self) -> Memory:
        if self.memory is None:
            raise UserError(
                "this system has no memory, so it cannot learn. Train it on raw text, with `memory: true`."
            )
        return self.memory

    @property
    def layout(self) -> Layout:
        names = [feature.name for feature in self.rerankers]
        return _reranked(layout_of(self.decoder, self.memory), bool(self.proposer), names)


def _reranked(layout: Layout, proposes: bool, rerankers: Iterable[str]) -> Layout:
    return layout.extended([*(UNEXPLAINED if proposes else ()), *rerankers])


@dataclass(frozen=True)
class Parts:
    """Where the decoder's models are."""

    pipeline: Path
    index: Path
    language_model: Path
    memory: Path | None = None
    pretrained: Path | None = None

    def named(self) -> dict[str, Path]:
        """The parts that this system has. Each is fingerprinted, checked and packed."""
        return {name: path for name, path in vars(self).items() if path is not None}

    def decoder(self, settings: DecodeSettings) -> tuple[TextPipeline, Decoder]:
        pipeline, index = TextPipeline.load(self.pipeline), PhraseIndex.load(self.index)
        protection = None if pipeline.tokenized else pipeline.protected
        model = LanguageModel.load(self.language_model)
        extras = options.FEATURES if self.pretrained else ()
        return pipeline, Decoder(index, model, list(index.columns), settings, protection, extras)

    def engine(self, settings: DecodeSettings, advice: Path | None = None) -> Engine:
        """The search as tuning and scoring see it. `advice` holds the pretrained model's translations."""
        pretrained = StoredModel(self.pretrained, translations=advice) if self.pretrained else None
        memory = scored_memory(self.memory) if self.memory else None
        return Engine(*self.decoder(settings), memory, pretrained=pretrained)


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
    confidence: Confidence | None = None
    cuts: Sequence[Cut] = ()  # one before each reranker, or none
    corrections: Sequence[str] | None = None  # the digests of those that it was trained on, if that is known

    def layout(self, searched: Layout) -> Layout:
        """The features of `rerank_weights`, given those of `weights`."""
        return _reranked(searched, bool(self.proposer), self.rerankers)

    @property
    def models(self) -> list[Path]:
        """The folders of the networks that were trained for it, each once."""
        models = [one for own in self.rerankers.values() for one in own if one != self.parts.pretrained]
        return list(dict.fromkeys([*models, self.proposer] if self.proposer else models))

    @property
    def needs(self) -> list[Path]:
        """Every file and folder that translating reads."""
        return [*self.parts.named().values(), *self.models]

    def save(self, folder: PathLike, home: PathLike | None = None) -> None:
        """Write `system.json` into `folder`, with paths as seen from `home`, by default that folder."""

        def relative(path: Path) -> str:
            # The last part stays as it is: under `--cache` it is a link to a folder that may be emptied.
            return Path(
                os.path.relpath(path.parent.resolve() / path.name, Path(home or folder).resolve())
            ).as_posix()

        record = {
            "parts": {name: relative(path) for name, path in self.parts.named().items()},
            "table": relative(self.table),
            "settings": asdict(self.settings),
            "weights": self.weights,
            "rerankers": {name: list(map(relative, models)) for name, models in self.rerankers.items()},
            "rerank_weights": self.rerank_weights,
            "proposer": self.proposer and relative(self.proposer),
            "confidence": self.confidence and asdict(self.confidence),
            "cuts": [cut._asdict() for cut in self.cuts],
            "corrections": self.corrections,
            "fingerprints": {relative(path): fingerprint(path) for path in self.needs},
        }
        write_record(Path(folder) / FILE, KIND, FORMAT_VERSION, record)

    @classmethod
    def load(cls, folder: PathLike, thorough: bool = False) -> "Description":
        """Read `system.json`, and check that the parts are its own. The paths come back absolute."""
        record = read_record(Path(folder, FILE), KIND, FORMAT_VERSION)
        home = Path(folder).resolve()

        def place(path: str) -> Path:
            return Path(os.path.normpath(home / path.replace("\0", "")))

        try:
            description = cls(
                Parts(**{name: place(path) for name, path in record["parts"].items()}),
                place(record["table"]),
                build(DecodeSettings, record["settings"]),
                record["weights"],
                {name: list(map(place, models)) for name, models in record["rerankers"].items()},
                record["rerank_weights"],
                place(record["proposer"]) if record.get("proposer") else None,
                Confidence(**record["confidence"]) if record.get("confidence") else None,
                [
                    Cut(list(map(float, cut["weights"])), float(cut["margin"]))
                    for cut in record.get("cuts", ())
                ],
                None if record.get("corrections") is None else list(map(str, record["corrections"])),
            )
            fingerprints = {place(path): one for path, one in record.get("fingerprints", {}).items()}
        except (KeyError, TypeError, AttributeError, ValueError):
            raise damaged(Path(folder, FILE)) from None
        if not all(map(is_fingerprint, fingerprints.values())):
            raise damaged(Path(folder, FILE))
        packed = any(path.is_relative_to(home) for path in description.needs)
        if packed:
            _check_contained(home, [*description.needs, description.table])
        for path in description.needs:
            _check_part(Path(folder), path, fingerprints.get(path), packed, thorough)
        return description

    def system(self, threads: int = 1, corrections: Path | None = None, as_scored: bool = False) -> System:
        pipeline, decoder = self.parts.decoder(self.settings)
        memory = None
        if self.parts.memory:
            memory = (
                scored_memory(self.parts.memory)
                if as_scored
                else Memory(Store.load(self.parts.memory), corrections)
            )
        elif not (
            pipeline.tokenized or pipeline.style or as_scored
        ):  # from before memories, but able to learn
            memory = Memory(None, corrections)
        pretrained = None
        if self.parts.pretrained:
            require_transformers()
            pretrained = StoredModel(self.parts.pretrained, threads)
        rerankers = [
            PlainFeature(name, pretrained, pipeline)
            if pretrained and pretrained.folder in models
            else SentenceFeature(name, models, threads)
            for name, models in self.rerankers.items()
        ]
        proposer = Proposer(self.proposer, threads) if self.proposer else None
        weights = layout_of(decoder, memory).vector(self.weights)
        system = System(
            pipeline, decoder, weights, rerankers, None, {}, proposer, memory, self.confidence, pretrained
        )
        if self.rerank_weights is None:
            return system
        return replace(system, rerank_weights=system.layout.vector(self.rerank_weights), cuts=self.cuts)


def _check_contained(home: Path, paths: Sequence[Path]) -> None:
    """A packed system may come from anyone, so neither its paths nor its links may lead to other files."""
    inside = [file for folder in (home, *paths) if folder.is_dir() for file in folder.iterdir()]
    for path in (*paths, *inside):
        if not Path(os.path.realpath(path)).is_relative_to(home):
            raise UserError(
                f"is packed, but {os.path.relpath(path, home)} leads out of its folder. Pack it again from "
                "its results folder, or put the file itself there.",
                home,
            )


def _check_part(system: Path, part: Path, expected: Fingerprint | None, packed: bool, thorough: bool) -> None:
    rerun = f"name {system.resolve().name} in the configuration's `systems`, and run `phraseloom run CONFIG`"
    if not part.exists():
        if packed:
            raise UserError(f"needs {part}, which is not there. Copy the whole folder again.", system)
        raise UserError(
            f"needs {part}, which is not there. To move a system out of its results folder, use "
            f"`phraseloom pack`. To make it again, {rerun}.",
            system,
        )
    if expected is None:
        # The releases that took no fingerprints sealed nothing, so a sealed part is younger than the system.
        changed = part if is_sealed(part) and not packed else None
    else:
        changed = changed_file(part, expected, thorough)
    if changed and packed:
        raise damaged(changed)
    if changed:
        raise UserError(
            f"was tuned with another {part}, which has since been made again or damaged. To bring the system "
            f"up to date, {rerun}.",
            system,
        )
