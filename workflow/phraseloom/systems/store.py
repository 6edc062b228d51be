"""A system, and the folder that holds it.

`system.json` has the weights and settings, and names the models by paths relative to itself: into the
results tree, or, once packed, into the same folder. Nothing in any of them is code. It also has a
fingerprint of each model, so that the weights are never used with models that they were not tuned for.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from phraseloom.checksums import Fingerprint, changed_file, fingerprint, is_fingerprint, is_sealed
from phraseloom.corpus.folder import CorpusFolder
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.faithfulness import Faithfulness
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.settings import DecodeSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.lm.endings import is_endings_model
from phraseloom.lm.model import LanguageModel
from phraseloom.memory.matches import scored_memory
from phraseloom.pretrained.folder import read_pretrained
from phraseloom.results import SYSTEM_FILE
from phraseloom.scorers import UNKNOWN_WORDS
from phraseloom.settings import build
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.engine import Tuning
from phraseloom.translate.models import Models
from phraseloom.translate.pretrained import Pretrained
from phraseloom.translate.search.cascade import Threshold
from phraseloom.translate.sentence_models import SentenceModel, UnknownWords, trained_model
from phraseloom.translate.write.confidence import Confidence

# Version 3 may lack `corrections`, and the scored parts.
# Version 2 has no `fingerprints`, memory, `confidence` or `cuts`; version 1 no `proposer` either.
KIND, FORMAT_VERSION = "system", 3
_PARTS = (
    "pipeline",
    "index",
    "language_model",
    "memory",
    "pretrained",
    "scored_index",
    "scored_language_model",
)


@dataclass(frozen=True)
class System:
    """What `system.json` says: where the models are, and the settings and weights to use them with."""

    pipeline: Path
    index: Path
    language_model: Path
    memory: Path | None = None
    pretrained: Path | None = None
    # Where the index and the language model know the held-out pairs: those that were tuned and scored.
    scored_index: Path | None = None
    scored_language_model: Path | None = None
    table: Path = Path()  # the Parquet table behind the index, for exporting and looking up
    settings: DecodeSettings = field(default_factory=DecodeSettings)
    rerankers: Mapping[str, Sequence[Path]] = field(default_factory=dict)  # feature: models
    proposer: Path | None = None  # the network whose own translations join the lists
    tuning: Tuning = field(default_factory=Tuning)
    corrections: Sequence[str] | None = None  # the digests of those that it was trained on, if that is known

    @classmethod
    def of_corpus(
        cls, corpus: PathLike, index: PathLike, language_model: PathLike, **fields: Any
    ) -> "System":
        """An untuned system, with the pipeline and the memory of a folder from `prepare`."""
        folder = CorpusFolder(corpus)
        memory = folder.memory if folder.memory.exists() else None
        return cls(folder.pipeline, Path(index), Path(language_model), memory, **fields)

    def delivering(self, table: Path, index: Path, language_model: Path) -> "System":
        scored = replace(self, scored_index=self.index, scored_language_model=self.language_model)
        return replace(scored, table=table, index=index, language_model=language_model)

    def as_scored(self) -> "System":
        language_model = self.scored_language_model or self.language_model
        return replace(self, index=self.scored_index or self.index, language_model=language_model)

    @property
    def parts(self) -> dict[str, Path]:
        """The models of the search that this system has."""
        return {name: path for name in _PARTS if (path := getattr(self, name))}

    @property
    def trained(self) -> list[Path]:
        """The folders of the sentence models that were trained for it, each once."""
        folders = [one for own in self.rerankers.values() for one in own if one != self.pretrained]
        return list(dict.fromkeys([*folders, self.proposer] if self.proposer else folders))

    @property
    def networks(self) -> list[Path]:
        return [folder for folder in self.trained if not is_endings_model(folder)]

    @property
    def needs(self) -> list[Path]:
        """Every file and folder that translating reads. Each is fingerprinted, checked and packed."""
        return [*self.parts.values(), *self.trained]

    def models(self, threads: int = 1, with_memory: bool = True) -> Models:
        """The models, with the memory as tuning and scoring see it. Networks load when first used."""
        pipeline, index = TextPipeline.load(self.pipeline), PhraseIndex.load(self.index)
        protection = None if pipeline.tokenized else pipeline.protected
        faithfulness = Faithfulness(pipeline, Dictionary(index)) if pipeline.parses_markup else None
        language_model = LanguageModel.load(self.language_model)
        loaded: dict[Path | None, SentenceModel] = {
            folder: trained_model(folder, threads, self.settings.own_size) for folder in self.trained
        }
        pretrained = Pretrained(self.pretrained, pipeline, threads) if self.pretrained else None
        loaded |= {self.pretrained: pretrained} if pretrained else {}
        return Models(
            pipeline,
            Decoder(index, language_model, list(index.columns), self.settings, protection, faithfulness),
            scored_memory(self.memory) if self.memory and with_memory else None,
            pretrained,
            loaded.get(self.proposer),
            {
                name: UnknownWords(folders) if name == UNKNOWN_WORDS else loaded[folders[0]]
                for name, folders in self.rerankers.items()
            },
            # A system whose model is not converted is older, and was tuned without whole drafts.
            drafts_compete=bool(self.pretrained and read_pretrained(self.pretrained).spelling),
        )

    def save(self, folder: PathLike, home: PathLike | None = None) -> None:
        """Write `system.json` into `folder`, with paths as seen from `home`, by default that folder."""

        def relative(path: Path) -> str:
            # The last part stays as it is: under `--cache` it is a link to a folder that may be emptied.
            return Path(
                os.path.relpath(path.parent.resolve() / path.name, Path(home or folder).resolve())
            ).as_posix()

        record = {
            "parts": {name: relative(path) for name, path in self.parts.items()},
            "table": relative(self.table),
            "settings": asdict(self.settings),
            "weights": self.tuning.weights,
            "rerankers": {name: list(map(relative, models)) for name, models in self.rerankers.items()},
            "rerank_weights": self.tuning.rerank_weights,
            "proposer": self.proposer and relative(self.proposer),
            "confidence": self.tuning.confidence and asdict(self.tuning.confidence),
            "cuts": [threshold._asdict() for threshold in self.tuning.thresholds],
            "corrections": self.corrections,
            "fingerprints": {relative(path): fingerprint(path) for path in self.needs},
        }
        write_record(Path(folder) / SYSTEM_FILE, KIND, FORMAT_VERSION, record)

    @classmethod
    def load(cls, folder: PathLike, thorough: bool = False) -> "System":
        """Read `system.json`, and check that the parts are its own. The paths come back absolute."""
        record = read_record(file := Path(folder, SYSTEM_FILE), KIND, FORMAT_VERSION)
        home = Path(folder).resolve()

        def place(path: str) -> Path:
            return Path(os.path.normpath(home / path.replace("\0", "")))

        try:
            parts: dict[str, Any] = {name: place(path) for name, path in record["parts"].items()}
            system = cls(
                **parts,
                table=place(record["table"]),
                settings=build(DecodeSettings, record["settings"]),
                rerankers={name: list(map(place, models)) for name, models in record["rerankers"].items()},
                proposer=place(record["proposer"]) if record.get("proposer") else None,
                tuning=_read_tuning(record),
                corrections=None
                if (digests := record.get("corrections")) is None
                else list(map(str, digests)),
            )
            fingerprints = {place(path): one for path, one in record.get("fingerprints", {}).items()}
        except (KeyError, TypeError, AttributeError, ValueError):
            raise damaged(file) from None
        if not all(map(is_fingerprint, fingerprints.values())):
            raise damaged(file)
        packed = any(path.is_relative_to(home) for path in system.needs)
        if packed:
            _check_contained(home, [*system.needs, system.table])
        for path in system.needs:
            _check_part(Path(folder), path, fingerprints.get(path), packed, thorough)
        return system


def _read_tuning(record: Mapping[str, Any]) -> Tuning:
    return Tuning(
        record["weights"],
        record["rerank_weights"],
        [Threshold(list(map(float, one["weights"])), float(one["margin"])) for one in record.get("cuts", ())],
        Confidence(**record["confidence"]) if record.get("confidence") else None,
    )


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
