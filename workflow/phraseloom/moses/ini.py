"""Reading and writing `moses.ini`. Whatever would change the translations and is not supported is refused."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from phraseloom.decode import features
from phraseloom.decode.settings import MOST_POPS, WIDEST_DISTORTION, DecodeSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_text
from phraseloom.progress import log
from phraseloom.text.lines import read_lines

REORDERING_TYPE = "wbe-msd-bidirectional-fe-allff"


class _Kind(NamedTuple):
    name: str  # ours
    weights: int | None  # None: as its `num-features` says
    arguments: frozenset[str] = frozenset()  # beyond the common ones


_TABLE_ARGUMENTS = frozenset({"path", "input-factor", "output-factor"})
_KINDS = {
    "UnknownWordPenalty": _Kind(features.UNKNOWN_PENALTY, 1),
    "WordPenalty": _Kind(features.WORD_PENALTY, 1),
    "PhrasePenalty": _Kind(features.PHRASE_PENALTY, 1),
    "Distortion": _Kind(features.DISTORTION, 1),
    "PhraseDictionaryMemory": _Kind(
        features.TRANSLATION, None, _TABLE_ARGUMENTS | {"table-limit", "cache-size"}
    ),
    "LexicalReordering": _Kind(features.REORDERING, 6, _TABLE_ARGUMENTS | {"type"}),
    "KENLM": _Kind(features.LANGUAGE_MODEL, 1, frozenset({"path", "factor", "order", "lazyken", "load"})),
}
_COMMON_ARGUMENTS = {"name", "num-features", "tuneable"}
_ONLY_VALUES = {
    "factor": "0",
    "input-factor": "0",
    "output-factor": "0",
    "type": "(wbe-)?msd-bidirectional-fe(-allff)?",
    "input-factors": "0",
    "output-factors": "0",
    "inputtype": "0",
    "mapping": r"(0\s+)?T\s+0",
    "search-algorithm": "[01]",
}
_NUMBER_SECTIONS = {"distortion-limit", "stack", "cube-pruning-pop-limit", "ttable-limit"}
# These change only how fast Moses runs, how widely it searches, or what it prints.
_HARMLESS_SECTIONS = {
    "threads",
    "verbose",
    "beam-threshold",
    "cube-pruning-diversity",
    "cube-pruning-lazy-scoring",
    "stack-diversity",
    "text-type",
}
_SECTIONS = {"feature", "weight", *_ONLY_VALUES, *_NUMBER_SECTIONS, *_HARMLESS_SECTIONS}
# mert-moses.pl appends each of its --decoder-flags as a section, under the name that was typed.
_SHORT_NAMES = {
    "b": "beam-threshold",
    "cbd": "cube-pruning-diversity",
    "cbls": "cube-pruning-lazy-scoring",
    "cbp": "cube-pruning-pop-limit",
    "dl": "distortion-limit",
    "s": "stack",
    "sd": "stack-diversity",
    "th": "threads",
    "ttl": "ttable-limit",
    "v": "verbose",
}
_LEAST = {"stack": 0, "cube-pruning-pop-limit": 1}


@dataclass
class MosesConfig:
    """A `moses.ini`, with each feature under phraseloom's name for it."""

    path: Path
    files: dict[str, Path] = field(default_factory=dict)
    weights: dict[str, list[float]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # the file's own
    numbers: dict[str, int] = field(default_factory=dict)  # of the sections that hold one

    @property
    def settings(self) -> DecodeSettings:
        """Cube pruning that searches as widely as the file asks, up to the decoder's limits."""
        numbers, usual = self.numbers, DecodeSettings()
        cube = numbers.get("search-algorithm") == 1
        pops = numbers.get("cube-pruning-pop-limit", 1000) if cube else 10 * numbers.get("stack", 200)
        if not 0 < pops <= MOST_POPS:  # a stack of 0 has no limit
            log.info("%s asks for a wider search than a pop limit of %d: using that.", self.path, MOST_POPS)
            pops = MOST_POPS
        limit = numbers.get("distortion-limit", -1)
        limit = limit if 0 <= limit <= WIDEST_DISTORTION else WIDEST_DISTORTION
        beam = usual.beam if cube else 2 * usual.beam
        return DecodeSettings(pops, beam, limit, max(numbers.get("ttable-limit", 20), 0))


class _Parser:
    def __init__(self, path: PathLike) -> None:
        self.config = MosesConfig(Path(path))
        self.line = 0
        self.declared: dict[str, tuple[int | None, int]] = {}  # by our name: number of weights, line
        self.given: dict[str, tuple[list[float], int]] = {}  # by the file's name: weights, line

    def fail(self, complaint: str, line: int | None = None) -> UserError:
        return UserError(complaint, self.config.path, line or self.line)

    def integer(self, name: str, text: str) -> int:
        if not re.fullmatch(r"-?[0-9]+", text):
            raise self.fail(f"{name} must be a whole number, not '{text}'.")
        if name in _LEAST and int(text) < _LEAST[name]:
            raise self.fail(f"{name} must be at least {_LEAST[name]}, not {text}.")
        return int(text)

    def check_value(self, name: str, value: str) -> None:
        if name in _ONLY_VALUES and not re.fullmatch(_ONLY_VALUES[name], value):
            raise self.fail(
                f"{name} '{value}' is not supported. phraseloom decodes plain text with one phrase table "
                f"and, for reordering, {REORDERING_TYPE}."
            )

    def locate(self, text: str) -> Path:
        """Beside the ini file, else from the working directory, as Moses has it, else by name alone."""
        home = self.config.path.parent
        for place in (home / text, Path(text), home / Path(text).name):
            for path in (place, Path(f"{place}.gz")):
                if path.is_file():
                    return path
        raise self.fail(f"there is no file '{text}'. Correct this path.")

    def feature(self, text: str) -> None:
        kind_name, *words = text.split()
        if kind_name not in _KINDS:
            raise self.fail(
                f"the feature {kind_name} is not supported. The supported ones are: {', '.join(_KINDS)}."
            )
        kind, arguments = _KINDS[kind_name], dict(word.partition("=")[::2] for word in words)
        name = arguments.get("name", f"{kind_name}0")
        if kind.name in self.declared:
            raise self.fail(f"a second {kind_name} ({name}) is not supported. Merge the two, or remove one.")
        for key, value in arguments.items():
            if key not in kind.arguments | _COMMON_ARGUMENTS:
                raise self.fail(f"the argument {key} of {kind_name} is not supported. Remove it.")
            self.check_value(key, value)
        if "path" in kind.arguments:
            self.config.files[kind.name] = self.locate(arguments.get("path", ""))
        if "table-limit" in arguments:
            self.config.numbers["ttable-limit"] = self.integer("table-limit", arguments["table-limit"])
        stated = (
            self.integer("num-features", arguments["num-features"]) if "num-features" in arguments else None
        )
        self.config.names[kind.name], self.declared[kind.name] = name, (kind.weights or stated, self.line)

    def weight(self, text: str) -> None:
        name, _, values = text.partition("=")
        try:
            weights = [float(value) for value in values.split()]
        except ValueError:
            weights = []
        if not weights or not all(map(math.isfinite, weights)):
            raise self.fail("expected a feature's name, `=` and its weights, such as `LM0= 0.5`.")
        self.given[name.strip()] = weights, self.line

    def read(self) -> None:
        section = None
        for written in read_lines(self.config.path):
            self.line += 1
            text = re.sub(r"(^|\s)#.*", "", written).strip()
            if not text:
                continue
            if heading := re.fullmatch(r"\[(.*)\]", text):
                name = heading[1].strip().lstrip("-")  # the flag --threads becomes [-threads]
                if (section := _SHORT_NAMES.get(name, name)) not in _SECTIONS:
                    raise self.fail(f"the section {text} is not supported. Remove it, or keep using Moses.")
            elif section is None:
                raise self.fail("expected a [section]. Give a moses.ini, or the folder of a system.")
            elif section == "feature":
                self.feature(text)
            elif section == "weight":
                self.weight(text)
            else:
                self.check_value(section, text)
                if section in _NUMBER_SECTIONS or section == "search-algorithm":
                    self.config.numbers[section] = self.integer(section, text)

    def match_weights(self) -> None:
        self.given.setdefault(self.config.names.get(features.UNKNOWN_PENALTY, ""), ([1.0], 0))
        for ours, (size, declared_at) in self.declared.items():
            name = self.config.names[ours]
            weights, line = self.given.pop(name, ([], declared_at))
            if not weights or len(weights) != (size or len(weights)):
                raise self.fail(
                    f"{name} needs {size or 'its'} weights under [weight], but has {len(weights)}.", line
                )
            self.config.weights[ours] = weights
        self.config.weights.setdefault(features.UNKNOWN_PENALTY, [1.0])
        for name, (_, line) in self.given.items():
            if name:
                raise self.fail(
                    f"{name} has weights but is not under [feature]. Add it, or remove them.", line
                )


def read_ini(path: PathLike) -> MosesConfig:
    parser = _Parser(path)
    parser.read()
    if features.TRANSLATION not in parser.declared:
        raise UserError("has no PhraseDictionaryMemory under [feature]. Add the phrase table.", path)
    parser.match_weights()
    return parser.config


def write_ini(
    path: PathLike, files: Mapping[str, Path], weights: features.Weights, settings: DecodeSettings, order: int
) -> None:
    """Write a `moses.ini`. `files` lie beside it, and are named in full wherever Moses can read that."""
    names = {name: str(file.resolve()) for name, file in files.items()}
    if any(re.search(r"[\s#=]", name) for name in names.values()):
        log.info("Moses cannot read this folder's path, so run it from inside %s.", Path(path).parent)
        names = {name: file.name for name, file in files.items()}
    factors = "input-factor=0 output-factor=0"
    arguments = {
        features.TRANSLATION: f"{factors} table-limit={settings.table_limit}",
        features.REORDERING: f"{factors} type={REORDERING_TYPE}",
        features.LANGUAGE_MODEL: f"factor=0 order={order}",
    }
    declarations = [
        f"{kind_name} name={name} num-features={len(weights[name])} path={names[name]} {arguments[name]}"
        if name in files
        else kind_name
        for kind_name, (name, *_) in _KINDS.items()
        if name in weights
    ]
    sections: dict[str, Sequence[object]] = {
        "input-factors": [0],
        "mapping": ["0 T 0"],
        "distortion-limit": [settings.distortion_limit],
        "search-algorithm": [1],
        "cube-pruning-pop-limit": [settings.pop_limit],
        "feature": declarations,
        "weight": [
            f"{name}= {' '.join(f'{value:.9g}' for value in values)}" for name, values in weights.items()
        ],
    }
    blocks = ("".join(f"{line}\n" for line in (f"[{name}]", *lines)) for name, lines in sections.items())
    write_text(path, "\n".join(blocks))
