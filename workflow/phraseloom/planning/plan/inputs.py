"""What a run reads: its corpus, and any files that the user gives in place of a stage."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phraseloom.corpus.apps import APPS, packages
from phraseloom.corpus.folder import CorpusFolder
from phraseloom.corpus.survey import Survey, survey
from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.corpora.sources import NoTranslations, corpus_files, monolingual_files
from phraseloom.formats.registry import COMPRESSED, extension, fillable_suffixes
from phraseloom.formats.settings import ReadSettings
from phraseloom.planning.config.read import Config
from phraseloom.planning.plan.paths import RunPaths, Unhashed
from phraseloom.settings import ConfigError, build

DEMO = "builtin:demo"
SHARD_BYTES = 100e6  # of training text
SMALL_BYTES = 20e6  # a corpus up to this size misses the pairs that are held out of it
PACKING = 3  # about how much larger text is than its compressed file

Roles = dict[tuple[str, ...], list[str]]  # the files under each key of the `corpus` section


@contextmanager
def blaming(*key: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise ConfigError(f"'{'.'.join(key)}': {error}", *key) from None


class Inputs:
    """The files that a configuration names, found and checked."""

    def __init__(self, config: Config) -> None:
        self.config, self.paths = config, RunPaths(config["output"])
        self.given = self._given_files()
        self.corpus = {key: config["corpus"][key] for key in ("train", "dev", "test", "tokenized")}
        self.demo = self.paths.path("downloads/demo.en-fr.jsonl")
        if self.corpus["train"] == DEMO:
            self.corpus["train"] = self.demo
        self.warnings: list[str] = []
        self.apps = ""  # the folder with the catalogues of builtin:apps, if they are used
        self.background = self._background()
        self._roles = self._corpus_roles()
        self.corpus_files = [path for paths in self._roles.values() for path in paths]
        with blaming("corpus", "monolingual"):
            extra = config["corpus"]["monolingual"]
            self.monolingual = list(map(str, monolingual_files(extra, config["target"]))) if extra else []
        self._background_roles = self._roles | {("train",): self._background_files()}
        self._check_paths()
        self.has_text = bool(self.corpus["train"] or self.background)
        self.remembers = bool(config["memory"] and self.has_text and not self.corpus["tokenized"])
        learnt = self.paths.folder.corrections  # what `learn` has saved there is trained on too
        self.corrections = [str(learnt)] if self.remembers and learnt.is_file() else []
        size = self._size([*self.corpus_files, *self.given.values()])
        self.paths = RunPaths(config["output"], config["shards"] or max(math.ceil(size / SHARD_BYTES), 1))
        self.is_small = size <= SMALL_BYTES
        self.survey = self._survey()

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

    def _corpus_roles(self) -> Roles:
        tests = self.corpus["test"]
        specs: dict[tuple[str, ...], Any] = {("train",): self.corpus["train"], ("dev",): self.corpus["dev"]}
        if isinstance(tests, dict):
            specs |= {("test", str(name)): spec for name, spec in tests.items()}
        else:
            specs["test",] = tests
        roles = {}
        for key, spec in specs.items():
            with blaming("corpus", *key):
                try:
                    if spec:
                        roles[key] = [self.demo] if spec == self.demo else self._files_of(spec)
                except NoTranslations as error:
                    if key != ("train",) or not self.background:
                        raise
                    self.warnings.append(
                        f"{error.path} has no translations yet, so only the background is used."
                    )
                    self.corpus["train"] = None
        return roles

    def _background(self) -> list[str]:
        """The entries of `corpus.background`, with a folder in place of builtin:apps."""
        spec, without = (self.config["corpus"][key] for key in ("background", "background_without"))
        entries = list(dict.fromkeys([spec] if isinstance(spec, str) else spec or ()))
        with blaming("corpus", "background"):
            if entries and "phrase_table" in self.given:
                raise UserError("cannot be added to a given phrase table. Remove one of the two.")
            if entries and "links" in self.given:
                raise UserError("is aligned together with your text, so links cannot be given. Remove one.")
            if APPS in entries and self.corpus["tokenized"]:
                raise UserError(f"{APPS} is raw text, and the corpus is tokenized. Remove it.")
        if APPS not in entries:
            self.warnings += (
                [f"'corpus.background_without' does not apply without {APPS}."] if without else []
            )
            return entries
        source, target = self.config["source"], self.config["target"]
        with blaming("corpus", "background_without"):
            if packages(source, target, without):
                self.apps = self.paths.background("apps")
            else:
                self.warnings.append(f"{APPS} has no pairs for {source} to {target}. Going on without it.")
        return list(filter(None, (self.apps if entry == APPS else entry for entry in entries)))

    def _background_files(self) -> list[str]:
        named = [entry for entry in self.background if entry != self.apps]
        with blaming("corpus", "background"):
            return [*(self._files_of(named) if named else ()), *filter(None, [self.apps])]

    def _files_of(self, spec: Any) -> list[str]:
        return list(map(str, corpus_files(spec, self.config["source"], self.config["target"])))

    def _check_paths(self) -> None:
        """Refuse an input that Snakemake would misread or delete."""
        output = self.paths.folder.path
        if blocking := next((one for one in (output, *output.parents) if one.is_file()), None):
            raise ConfigError(f"'output' must be a folder, but {blocking} is a file. Change it.", "output")
        replaced = [path.resolve() for path in self.paths.folder.replaced]
        for path in (*self.corpus_files, *self.monolingual, *self.background_inputs, *self.given.values()):
            if "{" in path:
                raise UserError("Snakemake takes braces in a path for a wildcard. Rename it.", path)
            if re.search(r"<\w+>", path):
                raise UserError("Snakemake takes <name> in a path for a variable. Rename it.", path)
            if any(map(Path(path).resolve().is_relative_to, replaced)):
                raise UserError(
                    "is where the run writes, and would be lost. Move it, or change `output`.", path
                )

    def _size(self, paths: Iterable[str]) -> int:
        files = [Path(path) for path in paths if path != self.demo]
        return sum(file.stat().st_size * (PACKING if file.suffix in COMPRESSED else 1) for file in files)

    def _survey(self) -> Survey | None:
        """Files that `translate` fills in change more often than their pairs do, so the pairs decide."""
        suffixes = {extension(Path(path)) for path in self._roles.get(("train",), ())}
        if not self.is_small or suffixes.isdisjoint(fillable_suffixes().keys() - {".txt"}):
            return None
        settings = build(ReadSettings, self.config["read"])
        return survey(self.corpus["train"], Request(self.config["source"], self.config["target"], settings))

    @property
    def _watched_roles(self) -> Roles:
        return {key: paths for key, paths in self._roles.items() if key != ("train",) or not self.survey}

    @property
    def corpus_inputs(self) -> list[str]:
        """The files of which any change makes the corpus again."""
        return [path for paths in self._watched_roles.values() for path in paths]

    @property
    def table_only(self) -> bool:
        """Whether there is a Moses table to rescore, and no text to tune and test on."""
        return "phrase_table" in self.given and not self.corpus_files

    def _layout(self, roles: Roles) -> str:
        """Which file has which part, wherever the corpus lies. With their content, it keys `--cache`."""
        built_in = {self.demo: DEMO, self.apps: APPS}
        own = [path for paths in roles.values() for path in paths if path not in built_in]
        every = [os.path.abspath(path) for path in own]  # noqa: PTH100 (links stay as they are)
        home = os.path.commonpath([Path(path).parent for path in every]) if every else ""
        names = {
            ".".join(key): [built_in.get(path) or os.path.relpath(path, home) for path in paths]
            for key, paths in roles.items()
        }
        # Snakemake hashes the contents without their names, so sizes tell when two files have changed places.
        sizes = [Path(path).stat().st_size for path in own]
        return json.dumps(names | {"sizes": sizes, "tokenized": self.corpus["tokenized"]})

    def _preparation(self, corpus: dict[str, Any], roles: Roles, **settings: Any) -> dict[str, Any]:
        sections = json.dumps({key: self.config[key] for key in ("read", "clean", "tokenize")} | settings)
        plain = {key: self.config[key] for key in ("source", "target", "seed")}
        return plain | {
            "corpus": lambda _: Unhashed(json.dumps(corpus), self._layout(roles)),
            "settings": lambda _: sections,
        }

    @property
    def corpus_params(self) -> dict[str, Any]:
        corpus = self.corpus | ({"corrections": self.corrections[0]} if self.corrections else {})
        corpus |= {"background": self.paths.background("text")} if self.background else {}
        pairs = {"pairs": self.survey.digest} if self.survey else {}
        return self._preparation(corpus, self._watched_roles, memory=self.remembers) | pairs

    @property
    def background_inputs(self) -> list[str]:
        """Its files, and those of the given sets, whose sources it must not have."""
        return [path for paths in self._background_roles.values() for path in paths]

    @property
    def background_params(self) -> dict[str, Any]:
        return self._preparation(self.corpus | {"train": self.background}, self._background_roles)

    @property
    def token_parts(self) -> list[str]:
        return self.paths.parts("tokens") if self.paths.sharded and self.corpus["train"] else []

    @property
    def selects(self) -> bool:
        return self.config["select"]["method"] != "none"

    @property
    def training(self) -> str:
        """The folder with the two sides of the user's text that the models learn from."""
        return str(self.paths.folder.selection if self.selects else self.paths.folder.corpus)

    @property
    def all_text(self) -> str:
        """The same, with any background after it."""
        return self.paths.pooled if self.background else self.training

    @property
    def own_table(self) -> str:
        """The table of the user's text alone."""
        return self.paths.path("work/own_table.parquet" if self.background else "work/table.parquet")

    @property
    def holds_out(self) -> bool:
        """Whether the dev set or the test set is taken from the training text."""
        return self.has_text and not (self.corpus["dev"] and self.corpus["test"])

    @property
    def delivers(self) -> bool:
        """Whether the table and the language model are made again after tuning, with the held-out pairs."""
        return self.holds_out and self.is_small and not self.given

    @property
    def target_inputs(self) -> list[str]:
        monolingual = self.paths.path("work/monolingual.selected" if self.selects else "work/monolingual")
        inputs = [self.training] if self.has_text else []
        return [*inputs, monolingual] if self.monolingual else inputs

    @property
    def target_files(self) -> list[str]:
        return [
            str(CorpusFolder(path).target) if path == self.training else path for path in self.target_inputs
        ]

    @property
    def original_corpus(self) -> str:
        reading = {key: self.config[key] for key in ("source", "target", "read")}
        text = json.dumps({"train": self.corpus["train"]} | reading)
        return Unhashed(text, json.dumps(reading) + self._layout(self._roles))

    @property
    def import_options(self) -> list[str]:
        """Tokenised text is as Moses saw it, escapes and all. Our tokenisers escape nothing."""
        reordering = ["--reordering", path] if (path := self.given.get("reordering_table")) else []
        return reordering + ([] if self.corpus["tokenized"] or self.table_only else ["--unescape"])
