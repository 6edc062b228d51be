"""Everything that the rules ask about a run: its files, and each stage's settings."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from phraseloom.align.settings import MB_PER_MILLION_CELLS
from phraseloom.errors import UserError
from phraseloom.planning.config import ConfigError, read_config, resolve
from phraseloom.planning.inputs import DEMO, Inputs, blaming
from phraseloom.planning.layout import Unhashed
from phraseloom.planning.locks import claim_output
from phraseloom.planning.systems import BASELINE, plan_networks, plan_systems

__all__ = ["DEMO", "Plan", "flags", "load_plan"]


def flags(flag: str, values: Sequence[object]) -> list[str]:
    """`flag` before each of the values."""
    return [word for value in values for word in (flag, str(value))]


class Plan(Inputs):
    """A checked configuration."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        config = resolve(values)
        if config["source"] == config["target"]:
            raise ConfigError("'source' and 'target' are the same. Name two languages.", "target")
        self.networks = plan_networks(config)
        self.systems = plan_systems(config, self.networks)
        for name in self.used_networks:
            with blaming(*["scorers"] * (name in config["scorers"]), name):
                self.networks[name].checked_settings()
        super().__init__(config)
        self._check_sources()
        self.decoders = {system.decoder.name: system.decoder for system in self.systems.values()}
        self.seeds = list(range(config["seed"], config["seed"] + config["tune"]["runs"]))
        self.memory: int = config["memory_mb"]
        self.alignment_memory = 500 + round(MB_PER_MILLION_CELLS * config["align"]["block"])
        self.gpus: int = config["gpus"]

    @property
    def accelerator(self) -> str:
        """Which of `envs/` the networks run in. A cluster's jobs inherit the answer, on any node."""
        cuda = self.gpus and (shutil.which("nvidia-smi") or os.environ.get("CONDA_OVERRIDE_CUDA"))
        return os.environ.setdefault("PHRASELOOM_ENVIRONMENT", "cuda" if cuda else "cpu")

    def settings(self, section: str, without: Sequence[str] = ()) -> str:
        return json.dumps({key: value for key, value in self.config[section].items() if key not in without})

    def _check_sources(self) -> None:
        """Refuse a configuration that leaves some stage without its input."""
        given, corpus = self.given, self.corpus
        if "reordering_table" in given and "phrase_table" not in given:
            raise ConfigError("'given.reordering_table' needs 'given.phrase_table'. Add it.", "given")
        if "links" in given and not corpus["tokenized"]:
            raise ConfigError(
                "'given.links' number words, so set 'corpus.tokenized: true'.", "given", "links"
            )
        if corpus["train"] or self.table_only:
            return
        for name in self.used_networks:
            if "phrase_table" in given and self.networks[name].trains_on == "sentences":
                raise ConfigError(
                    f"'{name}' learns from sentence pairs. Name them in 'corpus.train'.", "corpus"
                )
        if "phrase_table" not in given:
            raise ConfigError("'corpus.train' is missing. Name the parallel text to learn from.", "corpus")
        needs_text = "language_model" not in given or any(
            self.networks[n].trains_on == "target_text" for n in self.used_networks
        )
        if not (corpus["dev"] and corpus["test"] and corpus["tokenized"]) or (
            needs_text and not self.monolingual
        ):
            raise ConfigError(
                "without 'corpus.train', give 'corpus.dev', 'corpus.test' and 'corpus.tokenized: true', and "
                "'corpus.monolingual' for any language model that is not given.",
                "corpus",
            )

    @property
    def used_networks(self) -> list[str]:
        used = {
            name for system in self.systems.values() for name in (*system.decoder.columns, *system.rerankers)
        }
        return [name for name in self.networks if name in used]

    @property
    def phrase_scorers(self) -> list[str]:
        return [name for name in self.used_networks if self.networks[name].kind == "phrase"]

    def tuning_threads(self, cores: int) -> int:
        """Runs side by side use the cores better than threads do, as long as none is left idle."""
        return max(cores // len(self.seeds), 1)

    def training_data(self, scorer: str) -> str:
        files = {
            "pairs": "table/pairs.parquet",
            "table": "work/table.parquet",
            "target_text": "work/target.txt",
        }
        data = self.networks[scorer].trains_on
        return self.training if data == "sentences" else self.path(files[data])

    def training_arguments(self, scorer: str) -> list[str]:
        network = self.networks[scorer]
        return [
            *(network.type, "--settings", json.dumps(network.settings), "--seed", str(self.config["seed"])),
            *("--checkpoint", self.path(f"work/checkpoints/{scorer}")),
            *([] if self.table_only else ["--text", self.path("corpus/pipeline.json")]),
        ]

    def training_parameter(self, scorer: str) -> Unhashed:
        """Those arguments for the shell, keyed by all but their paths."""
        arguments = self.training_arguments(scorer)
        return Unhashed(shlex.join(arguments), shlex.join(arguments[: arguments.index("--checkpoint")]))

    def decoder_table(self, decoder: str) -> list[str]:
        """The table that a decoder searches, followed by any columns that it lacks."""
        plan = self.decoders[decoder]
        if plan.change:
            return [self.path(f"table/{plan.change}/{plan.columns[0] if plan.columns else BASELINE}.parquet")]
        return [self.path("work/table.parquet"), *map(self.column, plan.columns)]

    def published_table(self, system: str) -> str:
        decoder = self.systems[system].decoder
        return (
            self.decoder_table(decoder.name)[0] if decoder.change else self.path("table/phrase_table.parquet")
        )

    def runs(self, decoder: str) -> list[str]:
        return [self.path(f"work/tuning/{decoder}/{seed}.json") for seed in self.seeds]

    def list_size(self, lists: str) -> int:
        """`lists` is a `SystemPlan.lists`: a decoder's name, then with attention `~` and any proposer."""
        return self.config["decode"]["attention_size" if "~" in lists else "rerank_size"]

    def search_settings(self, lists: str) -> str:
        """The `decode` section, without what has no bearing on these lists once their size is known."""
        unread = ["rerank_size", "attention_size", "own_size"]
        return self.settings("decode", unread + ["table_only"] * (not lists.partition("~")[2]))

    def system_settings(self, name: str) -> str:
        return json.dumps(self.config["decode"] | {"rerank_size": self.list_size(self.systems[name].lists)})

    def decoding_inputs(self, lists: str, seed: str) -> dict[str, Any]:
        decoder, _, proposer = lists.partition("~")
        return {
            "table": self.path(f"work/index/{decoder}"),
            "run": self.path(f"work/tuning/{decoder}/{seed}.json"),
            "own": [self.path(f"work/translations/{proposer}.parquet")] if proposer else [],
        }

    def lists(self, decoder: str, reranked: bool) -> list[str]:
        size = self.list_size(decoder) if reranked else 1
        return [self.path(f"work/lists/{decoder}/{size}-best.{seed}.parquet") for seed in self.seeds]

    def system_inputs(self, name: str) -> dict[str, Any]:
        system = self.systems[name]
        decoder = system.decoder.name
        return {
            "table": self.path(f"work/index/{decoder}"),
            "runs": self.runs(decoder),
            "lists": self.lists(system.lists, bool(system.rerankers)),
            "scores": [
                self.path(f"work/scores/{system.lists}/{feature}.{'+'.join(networks)}.parquet")
                for feature, networks in system.rerankers.items()
            ],
        }

    def system_arguments(self, name: str) -> list[str]:
        """What `phraseloom assemble` needs to know about a system."""
        inputs, rerankers = self.system_inputs(name), self.systems[name].rerankers
        return [
            *("--table", self.published_table(name)),
            *(
                "--rerankers",
                json.dumps({feature: self.models(networks) for feature, networks in rerankers.items()}),
            ),
            *flags("--run", inputs["runs"]),
            *flags("--lists", inputs["lists"]),
            *flags("--scores", inputs["scores"]),
            *flags("--proposer", self.models(list(filter(None, [self.systems[name].proposer])))),
        ]

    @property
    def system_folders(self) -> list[str]:
        return [self.path(f"systems/{name}") for name in self.systems]

    @property
    def analysis(self) -> list[str]:
        """The analysis of the first encoder-decoder, if there is one."""
        names = [name for name in self.phrase_scorers if self.networks[name].type == "rnn"]
        return [self.path(f"work/analysis/{name}.json") for name in names[:1]]

    @property
    def figures(self) -> dict[str, str]:
        """The report's figures, with their categories."""
        analyses = ["scatter", "source_words", "target_words", "phrases", "gates"] if self.analysis else []
        figures = {"scores": "Systems", "weights": "Systems", "resources": "Run"}
        figures |= {"learning": "Networks"} if self.used_networks else {}
        return figures | dict.fromkeys(analyses, "Analyses")

    @property
    def evaluates(self) -> bool:
        return bool(self.systems) and not self.table_only

    @property
    def results(self) -> list[str]:
        """What a run makes before its report."""
        files = ["table/phrase_table.parquet", "table/pairs.parquet"]
        if "phrase_table" in self.given:
            files += [f"table/phrase-table.{scorer}.gz" for scorer in self.phrase_scorers]
        if self.evaluates:
            files += ["scores.tsv", *(["glossary.tsv"] if self.corpus["train"] else [])]
        return list(map(self.path, files))

    @property
    def targets(self) -> list[str]:
        """What a run makes unless it is told otherwise."""
        return self.results + [self.path("report.html")] * self.evaluates

    def start(self) -> None:
        try:
            claim_output(Path(self.output))
        except (UserError, OSError) as error:
            _stop(error)

    def farewell(self) -> None:
        """Say where the results are."""
        made = [path for path in self.targets if Path(path).exists()]
        usual = (self.path(f"systems/{name}") for name, one in self.systems.items() if not one.decoder.change)
        systems = [folder for folder in usual if Path(folder).exists()]
        lines = ["Results:", *(f"  {path}" for path in made)] if made else []
        lines += [f"Translate with: phraseloom translate {shlex.quote(systems[-1])}"] if systems else []
        print(*lines, sep="\n", file=sys.stderr)


def _stop(error: Exception) -> NoReturn:
    """End Snakemake with the message alone. It would wrap any exception in a trace of its own."""
    print(f"error: {error}", file=sys.stderr, flush=True)
    os._exit(1)


def load_plan(values: Mapping[str, Any], files: Sequence[str | Path], default: str | Path) -> Plan:
    """The plan for Snakemake's `config`, which came from `files` or else is laid over the `default` file."""
    # Rules call `phraseloom`, which must be this one even when its environment was not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    try:
        try:
            if files:
                return Plan(values)
            from snakemake.utils import update_config

            update_config(base := read_config(default), values)
            return Plan(base)
        except ConfigError as error:
            raise error.located(os.path.relpath(files[-1] if files else default)) from None
    except UserError as error:
        _stop(error)
