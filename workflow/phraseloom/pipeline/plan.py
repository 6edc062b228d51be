"""Everything that the rules ask about a run: its files, and each stage's settings."""

import json
import math
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from phraseloom.align.settings import MB_PER_MILLION_CELLS
from phraseloom.errors import UserError
from phraseloom.pipeline.config import ConfigError, read_config, resolve
from phraseloom.pipeline.locks import REPLACED, claim_output
from phraseloom.pipeline.systems import BASELINE, plan_networks, plan_systems
from phraseloom.text.sources import corpus_files, monolingual_files

DEMO = "builtin:demo"
SHARD_BYTES = 100e6  # of training text
PACKING = 3  # about how much larger text is than its compressed file


def flags(flag: str, values: Sequence[object]) -> list[str]:
    """`flag` before each of the values."""
    return [word for value in values for word in (flag, str(value))]


@contextmanager
def _blaming(*key: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise ConfigError(f"'{'.'.join(key)}': {error}", *key) from None


class Plan:
    """A checked configuration. Paths are strings, and may hold Snakemake's wildcards."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.config = config = resolve(values)
        self.output = os.path.normpath(Path(config["output"]).expanduser())
        if {"{", "}"} & set(self.output):
            raise ConfigError("'output' cannot hold { or }. Choose another folder.", "output")
        if config["source"] == config["target"]:
            raise ConfigError("'source' and 'target' are the same. Name two languages.", "target")
        self.networks = plan_networks(config)
        self.systems = plan_systems(config, self.networks)
        for name in self.used_networks:
            with _blaming(*["scorers"] * (name in config["scorers"]), name):
                self.networks[name].checked_settings()
        self.decoders = {system.decoder.name: system.decoder for system in self.systems.values()}
        self.seeds = list(range(config["seed"], config["seed"] + config["tune"]["runs"]))
        self.given = self._given_files()
        self.corpus = {key: config["corpus"][key] for key in ("train", "dev", "test", "tokenized")}
        self.demo = self.path("downloads/demo.en-fr.jsonl")
        if self.corpus["train"] == DEMO:
            self.corpus["train"] = self.demo
        self.corpus_files = self._corpus_files()
        with _blaming("corpus", "monolingual"):
            extra = config["corpus"]["monolingual"]
            self.monolingual = list(map(str, monolingual_files(extra, config["target"]))) if extra else []
        self._check_paths()
        self._check_sources()
        self.shards = [f"{n + 1}-of-{count}" for count in [self._shard_count()] for n in range(count)]
        self.memory: int = config["memory_mb"]
        self.alignment_memory = 500 + round(MB_PER_MILLION_CELLS * config["align"]["block"])
        self.gpus: int = config["gpus"]

    def _shard_count(self) -> int:
        files = [Path(path) for path in (*self.corpus_files, *self.given.values()) if path != self.demo]
        size = sum(
            file.stat().st_size * (PACKING if file.suffix in (".gz", ".bz2", ".xz") else 1) for file in files
        )
        return self.config["shards"] or max(math.ceil(size / SHARD_BYTES), 1)

    @property
    def accelerator(self) -> str:
        """Which of `envs/` the networks run in. A cluster's jobs inherit the answer, whatever their node has."""
        cuda = self.gpus and (shutil.which("nvidia-smi") or os.environ.get("CONDA_OVERRIDE_CUDA"))
        return os.environ.setdefault("PHRASELOOM_ENVIRONMENT", "cuda" if cuda else "cpu")

    @property
    def sharded(self) -> bool:
        return len(self.shards) > 1

    def part(self, name: str) -> str:
        """Where a shard writes its part of `name`."""
        return self.path(f"work/shards/{{shard}}/{name}")

    def share(self, name: str, whole: str) -> str:
        """The output of a rule that may be scattered."""
        return self.part(name) if self.sharded else whole

    def job(self, name: str) -> str:
        """The name of such a rule's job."""
        return f"{name}.{{shard}}" if self.sharded else name

    def parts(self, name: str) -> list[str]:
        return [self.path(f"work/shards/{shard}/{name}") for shard in self.shards]

    @property
    def corpus_json(self) -> str:
        return json.dumps(self.corpus)

    @property
    def corpus_layout(self) -> str:
        """Which file has which part, wherever the corpus lies. With their content, it is the key of `--cache`."""
        every = [os.path.abspath(path) for path in self.corpus_files]  # noqa: PTH100 (links stay as they are)
        home = os.path.commonpath([Path(path).parent for path in every]) if every else ""
        roles = {
            ".".join(key): [os.path.relpath(path, home) for path in paths]
            for key, paths in self._roles.items()
        }
        return json.dumps(roles | {"tokenized": self.corpus["tokenized"]})

    @property
    def corpus_params(self) -> dict[str, Any]:
        sections = json.dumps({key: self.config[key] for key in ("read", "clean", "tokenize")})
        plain = {key: self.config[key] for key in ("source", "target", "seed")}
        return plain | {"layout": lambda _: self.corpus_layout, "settings": lambda _: sections}

    @property
    def token_parts(self) -> list[str]:
        return self.parts("tokens") if self.sharded and self.corpus["train"] else []

    @property
    def text_option(self) -> list[str]:
        return [] if self.table_only else ["--text", self.path("corpus/pipeline.json")]

    def path(self, relative: str) -> str:
        return f"{self.output}/{relative}"

    def log(self, job: str) -> str:
        return self.path(f"logs/{job}.log")

    def benchmark(self, job: str) -> str:
        return self.path(f"benchmarks/{job}.tsv")

    def settings(self, section: str, without: Sequence[str] = ()) -> str:
        return json.dumps({key: value for key, value in self.config[section].items() if key not in without})

    def _given_files(self) -> dict[str, str]:
        given = {key: str(Path(path).expanduser()) for key, path in self.config["given"].items() if path}
        for key, path in given.items():
            if not Path(path).is_file():
                raise ConfigError(f"'given.{key}': there is no file {path}. Check the path.", "given", key)
        if "moses_ini" not in given:
            return given
        from phraseloom.decode.features import LANGUAGE_MODEL, REORDERING, TRANSLATION
        from phraseloom.moses.ini import read_ini

        keys = {TRANSLATION: "phrase_table", REORDERING: "reordering_table", LANGUAGE_MODEL: "language_model"}
        return {keys[name]: str(path) for name, path in read_ini(given["moses_ini"]).files.items()} | given

    def _corpus_files(self) -> list[str]:
        tests = self.corpus["test"]
        specs: dict[tuple[str, ...], Any] = {("train",): self.corpus["train"], ("dev",): self.corpus["dev"]}
        if isinstance(tests, dict):
            specs |= {("test", str(name)): spec for name, spec in tests.items()}
        else:
            specs["test",] = tests
        self._roles: dict[tuple[str, ...], list[str]] = {}
        for key, spec in specs.items():
            with _blaming("corpus", *key):
                if spec == self.demo:
                    self._roles[key] = [self.demo]
                elif spec:
                    self._roles[key] = list(
                        map(str, corpus_files(spec, self.config["source"], self.config["target"]))
                    )
        return [path for paths in self._roles.values() for path in paths]

    @property
    def table_only(self) -> bool:
        """Whether there is a Moses table to rescore, and no text to tune and test on."""
        return "phrase_table" in self.given and not self.corpus_files

    def _check_paths(self) -> None:
        """Refuse an input that Snakemake would misread or delete."""
        replaced = [Path(self.path(name)).resolve() for name in REPLACED]
        for path in (*self.corpus_files, *self.monolingual, *self.given.values()):
            if "{" in path:
                raise UserError("Snakemake takes braces in a path for a wildcard. Rename it.", path)
            if any(map(Path(path).resolve().is_relative_to, replaced)):
                raise UserError(
                    "is where the run writes, and would be lost. Move it, or change `output`.", path
                )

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

    @property
    def selects(self) -> bool:
        return self.config["select"]["method"] != "none"

    @property
    def training(self) -> str:
        """The folder with the `train.source` and `train.target` that the models learn from."""
        return self.path("selection" if self.selects else "corpus")

    @property
    def target_inputs(self) -> list[str]:
        monolingual = self.path("work/monolingual.selected" if self.selects else "work/monolingual")
        return [self.training] * bool(self.corpus["train"]) + [monolingual] * bool(self.monolingual)

    @property
    def target_files(self) -> list[str]:
        return [f"{path}/train.target" if path == self.training else path for path in self.target_inputs]

    @property
    def original_corpus(self) -> str:
        return json.dumps(
            {"train": self.corpus["train"]} | {key: self.config[key] for key in ("source", "target", "read")}
        )

    @property
    def import_options(self) -> list[str]:
        """Tokenised text is as Moses saw it, escapes and all. Our tokenisers escape nothing."""
        reordering = (
            ["--reordering", self.given["reordering_table"]] if "reordering_table" in self.given else []
        )
        return reordering + ([] if self.corpus["tokenized"] or self.table_only else ["--unescape"])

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
        """They hold no path, so that another project's `--cache` finds the same model."""
        network = self.networks[scorer]
        return [network.type, "--settings", json.dumps(network.settings), "--seed", str(self.config["seed"])]

    def column(self, scorer: str) -> str:
        return self.path(f"table/columns/{scorer}.parquet")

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
        """`lists` is a `SystemPlan.lists`: a decoder's name, then for attention models `~` and any proposer."""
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

    def models(self, networks: Sequence[str]) -> list[str]:
        return [self.path(f"models/{name}") for name in networks]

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
