"""Where the modules and names of earlier releases are now. Programs may still import them as before."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

# A package takes its modules with it, except those that have a row of their own.
MODULES = {
    "cli.models": "cli.phrase_based",
    "decode.marks": "decode.protection",
    "moses.columns": "ids.columns",
    "moses.escape": "text.escape",
    "moses.system": "systems.moses",
    "neural.analysis": "analysis.paper",
    "neural.attention": "neural.models.attention",
    "neural.beam": "neural.run.sentence_search",
    "neural.checkpoint": "neural.train.checkpoint",
    "neural.conditioned": "neural.models.conditioned",
    "neural.cslm": "neural.models.cslm",
    "neural.dataset": "neural.data.dataset",
    "neural.encoder_decoder": "neural.models.encoder_decoder",
    "neural.gates": "analysis.gates",
    "neural.generation": "neural.run.generation",
    "neural.gradients": "neural.train.gradients",
    "neural.inputs": "formats.inputs",
    "neural.pairs": "neural.data.pairs",
    "neural.prefixes": "neural.models.prefixes",
    "neural.proposal_columns": "rescoring.proposal_columns",
    "neural.propose": "rescoring.propose",
    "neural.recurrence": "neural.models.recurrence",
    "neural.rescore": "rescoring.rescore",
    "neural.scoring": "neural.run.scoring",
    "neural.search": "neural.run.phrase_search",
    "neural.shards": "neural.data.portions",
    "neural.softmax": "neural.models.softmax",
    "neural.sources": "neural.data.sources",
    "neural.subwords": "neural.data.subwords",
    "neural.team": "neural.train.team",
    "neural.training": "neural.train.training",
    "neural.translate": "neural.run.translate",
    "neural.units": "neural.models.units",
    "neural.vectors": "neural.run.vectors",
    "neural.vocabulary": "neural.data.vocabulary",
    "pipeline": "planning",
    "pipeline.home": "home",
    "pipeline.layout": "planning.paths",
    "systems.assemble": "systems.build.assemble",
    "systems.lists": "systems.build.lists",
    "systems.runs": "systems.build.runs",
    "systems.sets": "corpus.folder",
    "text.account": "corpus.account",
    "text.arrow": "ids.arrow",
    "text.blocks": "ids.blocks",
    "text.cells": "formats.cells",
    "text.cleaning": "corpus.cleaning",
    "text.demo": "corpus.demo",
    "text.diagnosis": "corpus.diagnosis",
    "text.examples": "corpus.examples",
    "text.holdout": "corpus.holdout",
    "text.ngrams": "ids.ngrams",
    "text.prepare": "corpus.prepare",
    "text.preview": "corpus.preview",
    "text.readers": "formats",
    "text.settings": "corpus.settings",
    "text.sources": "formats.sources",
    "text.starter": "corpus.starter",
    "text.strings": "ids.strings",
    "text.vocabulary": "ids.vocabulary",
    "tune.lists": "moses.optimize",
}
# Names that were changed, or taken out of their module. Both sides give the module as it is called now.
NAMES = {
    "kernels:cache_folder": "kernel_cache:cache_folder",
    "phrases.table:TABLE_FILE": "results:TABLE_FILE",
    "corpus.examples:EXAMPLES_FILE": "corpus.folder:EXAMPLES_FILE",
    "systems.store:load_system": "systems.load:load_system",
    "corpus.settings:GlossarySettings": "glossary.settings:GlossarySettings",
    "formats.columns:record_units": "formats.records:record_units",
    "ids.strings:split_words": "ids.strings:number_words",
    "neural.data.dataset:Shard": "neural.data.dataset:Portion",
    "neural.data.pairs:read_pairs": "neural.data.pairs:read_pair_table",
    "neural.data.vocabulary:split_words": "neural.data.vocabulary:word_blocks",
    "neural.models.units:Unit": "neural.models.units:RecurrentUnit",
    "rescoring.rescore:MosesLine": "rescoring.moses_lines:MosesLine",
    "rescoring.rescore:parse_moses_line": "rescoring.moses_lines:parse_moses_line",
    "planning.paths:Layout": "planning.paths:RunPaths",
    "planning.plan:load_plan": "planning.run:load_plan",
    "planning.systems:Network": "planning.systems:NetworkPlan",
}
_PREFIX = "phraseloom."


def _present_name(module: str) -> str:
    if module in MODULES or not module:
        return MODULES.get(module, "")
    package, dot, last = module.rpartition(".")
    return _present_name(package) + dot + last


class _Alias(SourceFileLoader):
    """Gives the moved module itself under its old name. Its `path` is the new name."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(self.path)

    def get_code(self, fullname: str) -> CodeType | None:  # for `python -m`
        loader: Any = import_module(self.path).__loader__
        return loader.get_code(self.path)


class _WithOldNames(SourceFileLoader):
    """Loads a module as usual, and has it answer to the names that it has lost."""

    def exec_module(self, module: ModuleType) -> None:
        def old_name(name: str) -> Any:
            if not (place := NAMES.get(f"{self.name.removeprefix(_PREFIX)}:{name}")):
                raise AttributeError(f"module '{self.name}' has no attribute '{name}'")
            home, _, present = place.partition(":")
            return getattr(import_module(_PREFIX + home), present)

        super().exec_module(module)
        vars(module)["__getattr__"] = old_name


class _Finder:
    @staticmethod
    def find_spec(fullname: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX):
            return None
        name = fullname.removeprefix(_PREFIX)
        if (present := _present_name(name)) != name:
            return ModuleSpec(fullname, _Alias(fullname, _PREFIX + present))
        if any(old.startswith(f"{name}:") for old in NAMES):
            spec = PathFinder.find_spec(fullname, path)
            if spec and spec.origin:
                spec.loader = _WithOldNames(fullname, spec.origin)
            return spec
        return None


def answer_to_old_names() -> None:
    sys.meta_path.insert(0, _Finder)
