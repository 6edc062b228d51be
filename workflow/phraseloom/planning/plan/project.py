"""A run for several languages: a plan for each of `targets`, in a folder of its own."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from phraseloom.corpus.holdout import MIN_SOURCES
from phraseloom.errors import UserError
from phraseloom.formats.corpora.sources import NoTranslations
from phraseloom.formats.folders import listing_once
from phraseloom.planning.config.resolve import resolve
from phraseloom.planning.plan.paths import RunPaths
from phraseloom.planning.plan.plan import Plan
from phraseloom.results import Obstacle
from phraseloom.settings import ConfigError
from phraseloom.text.languages import closeness

_TOO_LITTLE = f"too little text: training needs {MIN_SOURCES} translated strings, or a background"


def rule_prefix(language: str) -> str:
    """What stands before the name of each of a language's rules, as in `pt_BR_align`."""
    return re.sub(r"\W", "_", language) + "_"


def _check(values: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    """Refuse what can be right for only one language."""
    targets, monolingual = config["targets"], config["corpus"]["monolingual"] or []
    if "target" in values:
        raise ConfigError("'target' and 'targets' are both given. Keep one of them.", "target")
    for at, language in enumerate(targets):
        if same := [other for other in (config["source"], *targets[:at]) if closeness(language, other) == 3]:
            raise ConfigError(
                f"'targets' has {language}, but {same[0]} is named already. Remove it.", "targets"
            )
    if any(config["given"].values()):
        raise ConfigError(
            "'given' files are for one language. Write `target` in place of `targets`.", "given"
        )
    for entry in [monolingual] if isinstance(monolingual, str) else monolingual:
        if Path(entry).is_file():
            message = f"'corpus.monolingual': {entry} is in one language. Give a prefix, as news for news.de."
            raise ConfigError(message, "corpus", "monolingual")


class Project:
    """A language that cannot be planned gets an obstacle, and the others go on.

    Only the languages that are `wanted` are planned: a job on a cluster needs just its own.
    """

    def __init__(self, values: Mapping[str, Any], wanted: Callable[[str], bool] = bool) -> None:
        config = resolve(values)
        _check(values, config)
        self.paths, self.targets = RunPaths(config["output"]), config["targets"]
        self.plans: dict[str, Plan] = {}
        self.obstacles: dict[str, Obstacle] = {}
        shared, errors = {key: value for key, value in values.items() if key != "targets"}, []
        with listing_once():
            for language in filter(wanted, self.targets):
                try:
                    self._plan(language, shared | {"target": language, "output": self.paths.path(language)})
                except UserError as error:
                    errors.append(error)
                    lacks_text = isinstance(error.__context__, NoTranslations)
                    self.obstacles[language] = Obstacle(
                        _TOO_LITTLE if lacks_text else str(error), not lacks_text
                    )
        if self.obstacles and not self.plans:
            raise errors[0] if errors else ConfigError(f"every language has {_TOO_LITTLE}.", "corpus")

    def _plan(self, language: str, values: Mapping[str, Any]) -> None:
        plan = Plan(values)
        inputs = plan.inputs
        is_tiny = inputs.survey and inputs.survey.sources < MIN_SOURCES
        if is_tiny and inputs.holds_out and not inputs.background:
            self.obstacles[language] = Obstacle(_TOO_LITTLE, is_failure=False)
        else:
            self.plans[language] = plan

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for plan in self.plans.values() for warning in plan.warnings))

    @property
    def results(self) -> list[str]:
        """What each language makes. Its own report is made only on request."""
        return [path for plan in self.plans.values() for path in (*plan.results, *plan.system_parts)]
