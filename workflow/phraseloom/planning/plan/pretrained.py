"""The part of a run that a pretrained model has."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.planning.config.read import Config
from phraseloom.planning.plan.inputs import blaming
from phraseloom.planning.plan.paths import RunPaths
from phraseloom.planning.plan.systems import SystemPlan
from phraseloom.pretrained.folder import TO_BUILD, data_files, require, weight_files
from phraseloom.pretrained.settings import PRETRAINED, TRAINING
from phraseloom.settings import ConfigError

_READ_BY: dict[str, Sequence[str]] = {
    "fetch": ("model", "revision", "prefix", "source_code", "target_code"),
    "fine_tune": TRAINING,
    "convert": ("translations",),
}


class PretrainedPlan:
    def __init__(
        self, config: Config, systems: Mapping[str, SystemPlan], paths: RunPaths, has_text: bool
    ) -> None:
        self.config, self.paths = config, paths
        self.decoders = {system.decoder.name for system in systems.values() if system.decoder.pretrained}
        self.used, self.model = bool(self.decoders), config[PRETRAINED]["model"]
        self.folder, self.advice = str(paths.folder.model(PRETRAINED)), paths.path("work/advice.parquet")
        self.original, self.checkpoint = (
            paths.path("work/pretrained/original"),
            paths.path("work/checkpoints/pretrained"),
        )
        self.fine_tunes = self.used and config[PRETRAINED]["fine_tune"] and has_text
        self.final = paths.path("work/pretrained/fine_tuned") if self.fine_tunes else self.original
        if self.model and PRETRAINED in config["scorers"]:
            raise ConfigError(
                f"the name '{PRETRAINED}' is taken. Call this scorer something else.", "scorers"
            )
        if self.used:
            self._check()

    def _check(self) -> None:
        if not self.model:
            raise ConfigError(
                "a system has 'pretrained', but 'pretrained.model' is missing. Name a Hugging Face model, "
                "such as google-t5/t5-small, or its folder.",
                "systems",
            )
        if self.config["corpus"]["tokenized"]:
            raise ConfigError(
                "a pretrained model reads plain text. Give the corpus as raw text, or remove the model.",
                PRETRAINED,
            )
        place = Path(self.model).expanduser().resolve()
        if any(place.is_relative_to(path.resolve()) for path in self.paths.folder.replaced):
            raise ConfigError(
                "'pretrained.model' is where the run writes, and would be lost. Move it.", PRETRAINED, "model"
            )
        with blaming(PRETRAINED):
            require(TO_BUILD)

    @property
    def files(self) -> list[str]:
        """Those of a model that is given as a folder."""
        place = Path(self.model).expanduser()
        return list(map(str, [*data_files(place), *weight_files(place)]))

    def settings(self, rule: str) -> str:
        """Those that a rule reads, so that changing any other does not run it again."""
        return json.dumps({key: self.config[PRETRAINED][key] for key in _READ_BY[rule]})

    def scoring_inputs(self, feature: str) -> list[str]:
        return [self.advice] if self.used and feature == PRETRAINED else []

    def inputs(self, decoder: str) -> dict[str, list[str]]:
        """What the search of a decoder reads beside its table."""
        if decoder not in self.decoders:
            return {"pretrained": [], "advice": []}
        return {"pretrained": [self.folder], "advice": [self.advice]}

    def scoring_flags(self, feature: str) -> list[str]:
        pipeline = CorpusFolder(self.paths.folder.corpus).pipeline
        return ["--pipeline", str(pipeline), "--advice", self.advice] if self.scoring_inputs(feature) else []
