"""Everything that the rules ask about a run: its files, and each stage's settings."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from phraseloom.align.settings import AlignSettings
from phraseloom.neural.settings import NetworkSettings
from phraseloom.planning.config.resolve import resolve
from phraseloom.planning.plan.inputs import Inputs, blaming
from phraseloom.planning.plan.paths import flags
from phraseloom.planning.plan.pretrained import PretrainedPlan
from phraseloom.planning.plan.systems import BASELINE, ENDINGS, ListsPlan, plan_networks, plan_systems
from phraseloom.planning.plan.training import TrainingPlan
from phraseloom.planning.schema import SECTIONS
from phraseloom.pretrained.settings import PRETRAINED
from phraseloom.settings import ConfigError, build, idle_warnings

ATTENDED_SIZE = 10  # the shortest list of a system with an attention model beside a pretrained one


class Plan:
    """A checked configuration. Making one looks for the input files, and changes nothing."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        config = resolve(values)
        if config["source"] == config["target"]:
            raise ConfigError("'source' and 'target' are the same. Name two languages.", "target")
        self.networks = plan_networks(config)
        self.systems = plan_systems(config, self.networks)
        for name in self.used_networks:
            key = ("scorers", name) if name in config["scorers"] else (name,)
            with blaming(*key):
                self.networks[name].checked_settings()
        self.values, self.config, self.inputs = dict(values), config, Inputs(config)
        self.paths = self.inputs.paths
        self.training = TrainingPlan(self.inputs, self.networks)
        self.pretrained = PretrainedPlan(config, self.systems, self.paths, self.inputs.has_text)
        self.warnings = [*self.inputs.warnings, *self._idle_settings(values)]
        self._check_sources()
        self.decoders = {system.decoder.name: system.decoder for system in self.systems.values()}
        self.seeds = list(range(config["seed"], config["seed"] + config["tune"]["runs"]))
        self.memory: int = config["memory_mb"]
        self.alignment_memory = AlignSettings(block=config["align"]["block"]).memory_mb
        self.gpus: int = config["gpus"]

    def settings(self, section: str, without: Sequence[str] = ()) -> str:
        """A section as JSON, less the keys that have no effect, so that changing those reruns nothing."""
        values = {key: value for key, value in self.config[section].items() if key not in without}
        idle = build(SECTIONS[section], self.config[section]).idle()
        return json.dumps({key: value for key, value in values.items() if key not in idle})

    def _skipped_sections(self) -> dict[str, str]:
        """The sections whose stage does not run, each with the circumstance."""
        replaced = {"links": ["align"], "phrase_table": ["align", "extract"], "language_model": ["lm"]}
        skipped = {name: f"with a given {key}" for key in self.inputs.given for name in replaced.get(key, ())}
        if not self.pretrained.used:
            skipped[PRETRAINED] = "unless `systems` has pretrained or best"
        return skipped | ({"tokenize": "to a tokenized corpus"} if self.inputs.corpus["tokenized"] else {})

    def _idle_settings(self, values: Mapping[str, Any]) -> list[str]:
        """A warning for each key that the user has set to no effect."""
        warnings, skipped = [], self._skipped_sections()
        for name, kind in SECTIONS.items():
            if (own := values.get(name)) and not issubclass(kind, NetworkSettings):
                with blaming(name):
                    idle = build(kind, self.config[name]).idle()
                idle |= dict.fromkeys(own, skipped[name]) if name in skipped else {}
                warnings += idle_warnings(own, kind, idle, f"{name}.")
        for name in self.used_networks:
            network, variant = self.networks[name], values.get("scorers", {}).get(name)
            own, within = (variant, f"scorers.{name}.") if variant else (values.get(name) or {}, f"{name}.")
            warnings += idle_warnings(own, type(network.checked_settings()), network.idle, within)
        return warnings

    def _check_sources(self) -> None:
        """Refuse a configuration that leaves some stage without its input."""
        given, corpus = self.inputs.given, self.inputs.corpus
        if "reordering_table" in given and "phrase_table" not in given:
            raise ConfigError("'given.reordering_table' needs 'given.phrase_table'. Add it.", "given")
        if "links" in given and not corpus["tokenized"]:
            raise ConfigError(
                "'given.links' number words, so set 'corpus.tokenized: true'.", "given", "links"
            )
        if self.inputs.has_text or self.inputs.table_only:
            return
        for name in self.used_networks:
            if "phrase_table" in given and self.networks[name].trains_on == "sentences":
                raise ConfigError(
                    f"'{name}' learns from sentence pairs. Name them in 'corpus.train'.", "corpus"
                )
        if "phrase_table" in given and any(system.decoder.letters for system in self.systems.values()):
            raise ConfigError("'letters' learns from sentence pairs. Name them in 'corpus.train'.", "corpus")
        if "phrase_table" in given and self.uses_endings:
            raise ConfigError("'endings' learns from sentence pairs. Name them in 'corpus.train'.", "corpus")
        if "phrase_table" not in given:
            raise ConfigError("'corpus.train' is missing. Name the parallel text to learn from.", "corpus")
        needs_text = "language_model" not in given or any(
            self.networks[n].trains_on == "target_text" for n in self.used_networks
        )
        if not (corpus["dev"] and corpus["test"] and corpus["tokenized"]) or (
            needs_text and not self.inputs.monolingual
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
    def trained_models(self) -> list[str]:
        """Those that have a learning curve."""
        return [*self.used_networks, *[PRETRAINED] * self.pretrained.fine_tunes]

    @property
    def uses_endings(self) -> bool:
        return ENDINGS not in self.networks and any(ENDINGS in one.rerankers for one in self.systems.values())

    @property
    def phrase_scorers(self) -> list[str]:
        return [name for name in self.used_networks if self.networks[name].scorer.kind == "phrase"]

    def tuning_threads(self, cores: int) -> int:
        """Runs side by side use the cores better than threads do, as long as none is left idle."""
        return max(cores // len(self.seeds), 1)

    def gpu_resources(self, count: int = 1) -> dict[str, int | str]:
        """What a job asks for, if it can use `count` GPUs. SLURM could otherwise spread them over nodes."""
        partition = self.config["gpu_partition"] if self.gpus else None
        return {"gpu": min(count, self.gpus), "nodes": 1} | (
            {"slurm_partition": partition} if partition else {}
        )

    def delivered_columns(self, decoder: str) -> list[str]:
        plan = self.decoders[decoder]
        names = [*(f"columns/{scorer}" for scorer in plan.columns), *(["letters"] if plan.letters else [])]
        return [self.paths.delivered(f"{name}.parquet") for name in names]

    def delivered_parts(self, decoder: str) -> list[str]:
        """The table, index and language model that take the place of the scored ones, if any do."""
        names = f"tables/{decoder}.parquet", f"index/{decoder}", "language_model"
        is_rebuilt = self.inputs.delivers and not self.decoders[decoder].change
        return list(map(self.paths.delivered, names)) if is_rebuilt else []

    def decoder_table(self, decoder: str) -> list[str]:
        """The table that a decoder searches, followed by any columns that it lacks."""
        plan = self.decoders[decoder]
        if plan.change:
            scorer = plan.columns[0] if plan.columns else BASELINE
            return [self.paths.path(f"table/{plan.change}/{scorer}.parquet")]
        columns = [*map(self.paths.column, plan.columns), *([self.paths.letters] if plan.letters else [])]
        return [self.paths.path("work/table.parquet"), *columns]

    @property
    def published_columns(self) -> list[str]:
        letters = any(decoder.letters for decoder in self.decoders.values())
        return [*map(self.paths.column, self.phrase_scorers), *([self.paths.letters] if letters else [])]

    def published_table(self, system: str) -> str:
        decoder = self.systems[system].decoder
        return self.decoder_table(decoder.name)[0] if decoder.change else str(self.paths.folder.table)

    def runs(self, decoder: str) -> list[str]:
        return [self.paths.path(f"work/tuning/{decoder}/{seed}.json") for seed in self.seeds]

    def list_size(self, lists: str) -> int:
        """How many translations of a sentence are reranked. `lists` is the name of a `ListsPlan`."""
        plan = ListsPlan.parse(lists)
        if self.decoders[plan.decoder].pretrained:
            return max(self.config[PRETRAINED]["rerank_size"], ATTENDED_SIZE * plan.attends)
        return self.config["decode"]["attention_size" if plan.attends else "rerank_size"]

    def search_settings(self, lists: str) -> str:
        """The `decode` section, without what has no bearing on these lists once their size is known."""
        unread = ["rerank_size", "attention_size", "own_size", "cuts"]
        if not ListsPlan.parse(lists).proposer:
            unread.append("table_only")
        return self.settings("decode", unread)

    def system_settings(self, name: str) -> str:
        return json.dumps(self.config["decode"] | {"rerank_size": self.list_size(self.systems[name].lists)})

    def decoding_inputs(self, lists: str, seed: str) -> dict[str, Any]:
        plan = ListsPlan.parse(lists)
        decoder, proposer = plan.decoder, plan.proposer
        return {
            "table": self.paths.path(f"work/index/{decoder}"),
            "run": self.paths.path(f"work/tuning/{decoder}/{seed}.json"),
            "own": [self.paths.path(f"work/translations/{proposer}.parquet")] if proposer else [],
            **self.pretrained.inputs(decoder),
        }

    def lists(self, decoder: str, reranked: bool) -> list[str]:
        size = self.list_size(decoder) if reranked else 1
        return [self.paths.path(f"work/lists/{decoder}/{size}-best.{seed}.parquet") for seed in self.seeds]

    def system_inputs(self, name: str) -> dict[str, Any]:
        system = self.systems[name]
        decoder = system.decoder.name
        return {
            "table": self.paths.path(f"work/index/{decoder}"),
            "models": self.paths.models(sorted({one for own in system.rerankers.values() for one in own})),
            "delivered": self.delivered_parts(decoder),
            "runs": self.runs(decoder),
            "lists": self.lists(system.lists, bool(system.rerankers)),
            "scores": [
                str(self.paths.folder.list_scores(system.lists, feature, "+".join(networks)))
                for feature, networks in system.rerankers.items()
            ],
        }

    def system_arguments(self, name: str) -> list[str]:
        """What `phraseloom assemble` needs to know about a system."""
        inputs, rerankers = self.system_inputs(name), self.systems[name].rerankers
        models = {feature: self.paths.models(networks) for feature, networks in rerankers.items()}
        return [
            *("--table", self.published_table(name), "--rerankers", json.dumps(models)),
            *(["--delivered", *inputs["delivered"]] if inputs["delivered"] else []),
            *flags("--run", inputs["runs"]),
            *flags("--lists", inputs["lists"]),
            *flags("--scores", inputs["scores"]),
            *flags("--proposer", self.paths.models(list(filter(None, [self.systems[name].proposer])))),
            *flags("--pretrained", self.pretrained.inputs(self.systems[name].decoder.name)["pretrained"]),
        ]

    @property
    def system_folders(self) -> list[str]:
        return [str(self.paths.folder.system(name)) for name in self.systems]

    @property
    def analysis(self) -> list[str]:
        """The analysis of the first encoder-decoder, if there is one."""
        names = [name for name in self.phrase_scorers if self.networks[name].type == "rnn"]
        return [self.paths.path(f"work/analysis/{name}.json") for name in names[:1]]

    @property
    def figures(self) -> dict[str, str]:
        """The report's figures, with their categories."""
        analyses = ["scatter", "source_words", "target_words", "phrases", "gates"] if self.analysis else []
        figures = {"scores": "Systems", "weights": "Systems", "resources": "Run"}
        figures |= {"learning": "Networks"} if self.trained_models else {}
        return figures | dict.fromkeys(analyses, "Analyses")

    @property
    def evaluates(self) -> bool:
        return bool(self.systems) and not self.inputs.table_only

    @property
    def results(self) -> list[str]:
        """What a run makes before its report."""
        folder = self.paths.folder
        files = [folder.table, folder.pairs]
        if "phrase_table" in self.inputs.given:
            files += [folder.tables / f"phrase-table.{scorer}.gz" for scorer in self.phrase_scorers]
        if self.evaluates:
            files += [folder.scores, folder.glossary] if self.inputs.corpus["train"] else [folder.scores]
        return list(map(str, files))

    @property
    def targets(self) -> list[str]:
        """What a run makes unless it is told otherwise."""
        return [*self.results, str(self.paths.folder.report)] if self.evaluates else self.results

    @property
    def system_parts(self) -> list[str]:
        """What the systems read when they translate. Snakemake would not miss these unless asked for them."""
        if not self.evaluates:
            return []
        indexes = [self.paths.path(f"work/index/{decoder}") for decoder in self.decoders]
        shared = [str(self.paths.folder.corpus), str(self.paths.folder.language_model)]
        rerankers = (
            one for system in self.systems.values() for own in system.rerankers.values() for one in own
        )
        models = self.paths.models(list(dict.fromkeys([*self.used_networks, *rerankers])))
        delivered = [part for decoder in self.decoders for part in self.delivered_parts(decoder)]
        return [*self.system_folders, *indexes, *delivered, *shared, *models]
