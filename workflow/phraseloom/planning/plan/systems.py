"""From the configuration's `systems` and `scorers` to what has to be trained and tuned."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from phraseloom.neural.settings import AttentionSettings, NetworkSettings
from phraseloom.phrases.settings import OUTSIDE
from phraseloom.planning.config.read import Config
from phraseloom.planning.schema import sections
from phraseloom.pretrained.settings import PRETRAINED
from phraseloom.scorers import UNKNOWN_WORDS, Scorer, all_scorers, find_scorer
from phraseloom.settings import ConfigError, build, suggestion

TABLE_CHANGES = {"extended": "extend", "replaced": "replace"}
PRUNINGS = "pruned", "pruned_by_counts"
OWN_TRANSLATIONS = "own_translations"
LETTERS = "letters"
ENDINGS = "endings"
BASELINE = "baseline"
# A user's scorer cannot have these names. It may have any other of ours, and then takes its place.
RESERVED = ("rnn", "cslm", *TABLE_CHANGES, UNKNOWN_WORDS, BASELINE, "generated", OUTSIDE)
BUILT_IN = {
    BASELINE: [],
    "rnn": ["rnn"],
    "cslm": ["cslm"],
    "cslm_rnn": ["rnn", "cslm"],
    "cslm_rnn_wp": ["rnn", "cslm", UNKNOWN_WORDS],
    "rnn_extended": ["rnn", "extended"],
    "rnn_replaced": ["rnn", "replaced"],
}
_OVERRIDABLE = {  # systems whose name a user's scorer may take
    "rnn_pruned": ["rnn", "pruned"],
    "best": ["cslm", "attention", "attention_reverse", OWN_TRANSLATIONS],
    PRETRAINED: [PRETRAINED],
    LETTERS: [LETTERS],
    ENDINGS: [ENDINGS],
}


@dataclass(frozen=True)
class NetworkPlan:
    type: str
    settings: Mapping[str, Any]

    @property
    def scorer(self) -> Scorer:
        return find_scorer(self.type)

    @property
    def attends(self) -> bool:
        return issubclass(self.scorer.settings, AttentionSettings)

    @property
    def trains_on(self) -> str:
        return self.checked_settings().trains_on()

    @property
    def idle(self) -> dict[str, str]:
        return self.scorer.idle(self.checked_settings())

    def checked_settings(self) -> NetworkSettings:
        return build(self.scorer.settings, self.settings)


@dataclass(frozen=True)
class DecoderPlan:
    """What the search sees. Systems that differ only in their sentence scorers share one, and its tuning."""

    columns: tuple[str, ...]
    change: str | None  # a key of TABLE_CHANGES, or one of PRUNINGS
    pretrained: bool = False  # whether a pretrained model adds options
    letters: bool = False  # whether the table has the columns of `phrases.letters`

    @property
    def name(self) -> str:
        options = self.letters and LETTERS, self.change, self.pretrained and PRETRAINED
        return "+".join([*self.columns, *(option for option in options if option)]) or BASELINE


@dataclass(frozen=True)
class ListsPlan:
    """A kind of n-best lists. Its name is a wildcard of the rules.

    `rnn` are that decoder's lists, `rnn~` the shorter ones that an attention model reranks, and
    `rnn~attention` those together with that model's own translations.
    """

    decoder: str
    attends: bool = False
    proposer: str | None = None

    @classmethod
    def parse(cls, name: str) -> "ListsPlan":
        decoder, tilde, proposer = name.partition("~")
        return cls(decoder, bool(tilde), proposer or None)

    @property
    def name(self) -> str:
        return f"{self.decoder}~{self.proposer or ''}" if self.attends else self.decoder


@dataclass(frozen=True)
class SystemPlan:
    decoder: DecoderPlan
    rerankers: Mapping[str, tuple[str, ...]]  # feature: the networks behind it
    proposer: str | None = None  # the network whose own translations join the lists
    attends: bool = False

    @property
    def lists(self) -> str:
        """The name of its n-best lists, which systems may share."""
        return ListsPlan(self.decoder.name, self.attends, self.proposer).name


def _is_standard_column(name: str) -> bool:
    from phraseloom.phrases.table import scorer_columns  # it imports Arrow

    return not scorer_columns([name])


def plan_networks(config: Config) -> dict[str, NetworkPlan]:
    own = config["scorers"]
    usable = (name for name, scorer in all_scorers().items() if sections().get(name) is scorer.settings)
    networks = {name: NetworkPlan(name, config[name]) for name in usable if name not in own}
    for name, variant in own.items():
        if name in RESERVED or _is_standard_column(name):
            raise ConfigError(
                f"the name '{name}' is taken. Call this scorer something else.", "scorers", name
            )
        settings = {key: value for key, value in variant.items() if key != "type"}
        networks[name] = NetworkPlan(variant["type"], settings)
    return networks


def _definitions(systems: Any) -> Iterator[tuple[str, list[str] | None]]:
    for entry in systems if isinstance(systems, list) else [systems]:
        yield from [(entry, None)] if isinstance(entry, str) else entry.items()


def _plan_system(name: str, features: list[str], networks: Mapping[str, NetworkPlan]) -> SystemPlan:
    def refuse(complaint: str) -> ConfigError:
        return ConfigError(f"'systems.{name}' {complaint}", "systems", name)

    known = [
        *networks,
        UNKNOWN_WORDS,
        *TABLE_CHANGES,
        *PRUNINGS,
        OWN_TRANSLATIONS,
        PRETRAINED,
        LETTERS,
        ENDINGS,
    ]
    for feature in features:
        if feature not in known:
            raise refuse(f"has the unknown feature '{feature}'. {suggestion(feature, known)}")
    used = tuple(network for network in networks if network in features)
    columns = tuple(network for network in used if networks[network].scorer.kind == "phrase")
    has_endings = ENDINGS in features and ENDINGS not in networks  # it comes first, since it costs least
    rerankers: dict[str, tuple[str, ...]] = {ENDINGS: (ENDINGS,)} if has_endings else {}
    rerankers |= {network: (network,) for network in used if network not in columns}
    if UNKNOWN_WORDS in features:
        if not used:
            raise refuse("counts the words unknown to its networks, but has none. Add rnn or cslm.")
        rerankers[UNKNOWN_WORDS] = used
    options = [feature for feature in features if feature not in networks]
    changes = [change for change in (*TABLE_CHANGES, *PRUNINGS) if change in options]
    if len(changes) > 1:
        raise refuse(f"cannot be both {changes[0]} and {changes[1]}. Remove one.")
    change = changes[0] if changes else None
    if change and LETTERS in options:
        raise refuse(f"cannot be {change} and have {LETTERS}. Remove one.")
    if change and len(columns) != 1 and (columns or change != "pruned_by_counts"):
        raise refuse(f"must have one phrase scorer to be {change}. Add rnn, or remove the others.")
    if change in TABLE_CHANGES and networks[columns[0]].type != "rnn":
        raise refuse(
            f"cannot be {change} by {columns[0]}, which generates nothing. Use a scorer of type rnn."
        )
    attending = [network for network in used if networks[network].attends]
    proposer = None
    if OWN_TRANSLATIONS in options:
        proposer = next((network for network in attending if not networks[network].settings["reverse"]), None)
        if proposer is None:
            raise refuse(f"has {OWN_TRANSLATIONS}, but no network that makes them. Add attention.")
    if PRETRAINED in options:
        rerankers[PRETRAINED] = (PRETRAINED,)
    decoder = DecoderPlan(columns, change, PRETRAINED in options, LETTERS in options)
    return SystemPlan(decoder, rerankers, proposer, bool(attending))


def plan_systems(config: Config, networks: Mapping[str, NetworkPlan]) -> dict[str, SystemPlan]:
    """The systems to build, the baseline first. A scorer's name also stands for the system of it alone.

    With a background there is text enough to learn agreement from, so every built-in system has `endings`.
    The reverse model then adds nothing to `best`.
    """
    known = _OVERRIDABLE | {name: [name] for name in networks} | BUILT_IN
    if config[PRETRAINED]["model"]:
        known["best"] = [*known["best"], PRETRAINED]
    if config["corpus"]["background"]:
        known["best"] = [feature for feature in known["best"] if feature != "attention_reverse"]
        if ENDINGS not in networks:
            known = {name: [*features, ENDINGS] for name, features in known.items()}
    systems = {}
    for name, features in _definitions(config["systems"]):
        if features is None and name not in known:
            raise ConfigError(
                f"'systems' has the unknown system '{name}'. {suggestion(name, known)}", "systems"
            )
        systems[name] = _plan_system(name, known[name] if features is None else features, networks)
    return dict(sorted(systems.items(), key=lambda item: item[0] != BASELINE))
