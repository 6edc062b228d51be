"""From the configuration's `systems` and `scorers` to what has to be trained and tuned."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from phraseloom.pipeline.config import Config, ConfigError, suggestion
from phraseloom.scorers import SCORERS, UNKNOWN_WORDS
from phraseloom.settings import build

TABLE_CHANGES = {"extended": "extend", "replaced": "replace"}
BASELINE = "baseline"
BUILT_IN = {
    BASELINE: [],
    "rnn": ["rnn"],
    "cslm": ["cslm"],
    "cslm_rnn": ["rnn", "cslm"],
    "cslm_rnn_wp": ["rnn", "cslm", UNKNOWN_WORDS],
    "rnn_extended": ["rnn", "extended"],
    "rnn_replaced": ["rnn", "replaced"],
}


@dataclass(frozen=True)
class Network:
    type: str
    settings: Mapping[str, Any]

    @property
    def kind(self) -> str:
        return SCORERS[self.type].kind

    @property
    def revision(self) -> int:
        return SCORERS[self.type].revision

    @property
    def trains_on(self) -> str:
        scorer = SCORERS[self.type]
        return scorer.trains_on(build(scorer.settings, self.settings))


@dataclass(frozen=True)
class DecoderPlan:
    """What the search sees. Systems that differ only in their sentence scorers share one, and its tuning."""

    columns: tuple[str, ...]
    change: str | None  # a key of TABLE_CHANGES

    @property
    def name(self) -> str:
        return "+".join([*self.columns, *filter(None, [self.change])]) or BASELINE


@dataclass(frozen=True)
class SystemPlan:
    decoder: DecoderPlan
    rerankers: Mapping[str, tuple[str, ...]]  # feature: the networks behind it


def _is_free(column: str) -> bool:
    from phraseloom.phrases.table import scorer_columns

    return bool(scorer_columns([column]))


def plan_networks(config: Config) -> dict[str, Network]:
    networks = {name: Network(name, config[name]) for name in SCORERS}
    for name, variant in config["scorers"].items():
        if name in (*SCORERS, *TABLE_CHANGES, UNKNOWN_WORDS, BASELINE, "generated") or not _is_free(name):
            raise ConfigError(
                f"the name '{name}' is taken. Call this scorer something else.", "scorers", name
            )
        networks[name] = Network(
            variant["type"], {key: value for key, value in variant.items() if key != "type"}
        )
    return networks


def _definitions(systems: Any) -> Iterator[tuple[str, list[str] | None]]:
    for entry in systems if isinstance(systems, list) else [systems]:
        yield from [(entry, None)] if isinstance(entry, str) else entry.items()


def _plan_system(name: str, features: list[str], networks: Mapping[str, Network]) -> SystemPlan:
    def refuse(complaint: str) -> ConfigError:
        return ConfigError(f"'systems.{name}' {complaint}", "systems", name)

    known = [*networks, UNKNOWN_WORDS, *TABLE_CHANGES]
    for feature in features:
        if feature not in known:
            raise refuse(f"has the unknown feature '{feature}'. {suggestion(feature, known)}")
    used = tuple(network for network in networks if network in features)
    columns = tuple(network for network in used if networks[network].kind == "phrase")
    rerankers: dict[str, tuple[str, ...]] = {
        network: (network,) for network in used if network not in columns
    }
    if UNKNOWN_WORDS in features:
        if not used:
            raise refuse("counts the words unknown to its networks, but has none. Add rnn or cslm.")
        rerankers[UNKNOWN_WORDS] = used
    changes = [change for change in TABLE_CHANGES if change in features]
    if changes and (len(changes), len(columns)) != (1, 1):
        raise refuse("must have one phrase scorer, and either extended or replaced. Remove the others.")
    return SystemPlan(DecoderPlan(columns, changes[0] if changes else None), rerankers)


def plan_systems(config: Config, networks: Mapping[str, Network]) -> dict[str, SystemPlan]:
    """The systems to build, the baseline first. A scorer's name also stands for the system of it alone."""
    known = {name: [name] for name in networks} | BUILT_IN
    systems = {}
    for name, features in _definitions(config["systems"]):
        if features is None and name not in known:
            raise ConfigError(
                f"'systems' has the unknown system '{name}'. {suggestion(name, known)}", "systems"
            )
        systems[name] = _plan_system(name, known[name] if features is None else features, networks)
    return dict(sorted(systems.items(), key=lambda item: item[0] != BASELINE))
