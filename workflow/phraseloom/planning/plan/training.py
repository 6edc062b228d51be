"""What each network learns from, and the arguments of its training."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from phraseloom.corpus.folder import CorpusFolder
from phraseloom.planning.plan.inputs import Inputs
from phraseloom.planning.plan.paths import Unhashed, flags
from phraseloom.planning.plan.systems import NetworkPlan

ADAPTING = "adapt_epochs", "adapt_rate"  # the settings that only adaptation reads


@dataclass(frozen=True)
class TrainingPlan:
    """`alone` asks about the training on the background alone, from which that on the user's text goes on."""

    inputs: Inputs
    networks: Mapping[str, NetworkPlan]

    def _table(self, alone: bool) -> str:
        return self.inputs.paths.background("extracted.parquet") if alone else self.inputs.own_table

    def data(self, scorer: str, alone: bool = False) -> str:
        inputs, paths = self.inputs, self.inputs.paths
        files = {
            "pairs": self._table(alone) if inputs.background else str(paths.folder.pairs),
            "table": self._table(alone),
            "target_text": paths.background("text") if alone else paths.path("work/target.txt"),
            "sentences": paths.background("text") if alone else inputs.training,
        }
        return files[self.networks[scorer].trains_on]

    def drills(self, scorer: str, alone: bool = False) -> list[str]:
        """The table whose pairs the network also trains on, if any. A given one may lack counts."""
        wanted = self.networks[scorer].settings.get("drills") and "phrase_table" not in self.inputs.given
        return [self._table(alone)] if wanted and self.networks[scorer].attends else []

    def background(self, scorer: str) -> list[str]:
        """The background's data, and the model that has learnt from that alone."""
        both = [self.data(scorer, alone=True), self.inputs.paths.background(f"models/{scorer}")]
        return both if self.inputs.background else []

    def arguments(self, scorer: str, alone: bool = False) -> list[str]:
        network, inputs, paths = self.networks[scorer], self.inputs, self.inputs.paths
        outside = [] if alone else self.background(scorer)
        unread = [*network.idle, *(() if outside else ADAPTING)]
        settings = {key: value for key, value in network.settings.items() if key not in unread}
        checkpoint = (
            paths.background(f"checkpoints/{scorer}") if alone else paths.path(f"work/checkpoints/{scorer}")
        )
        pipeline = [] if alone or inputs.table_only else [CorpusFolder(paths.folder.corpus).pipeline]
        return [
            *(network.type, "--settings", json.dumps(settings), "--seed", str(inputs.config["seed"])),
            *("--checkpoint", checkpoint),
            *flags("--table", self.drills(scorer, alone)),
            *flags("--text", pipeline),
            *flags("--background", outside[:1]),
            *flags("--start", outside[1:]),
        ]

    def parameter(self, scorer: str, alone: bool = False) -> Unhashed:
        """Those arguments for the shell, keyed by all but their paths."""
        arguments = self.arguments(scorer, alone)
        return Unhashed(shlex.join(arguments), shlex.join(arguments[: arguments.index("--checkpoint")]))
