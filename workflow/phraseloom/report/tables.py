"""The report's tables of networks and of rules."""

import re
from typing import NamedTuple

import pandas as pd

from phraseloom.decode.features import Layout
from phraseloom.memory import competing
from phraseloom.report.results import Results, Row


class NetworkRow(NamedTuple):
    network: str
    type: str
    changes: str  # its settings that differ from those of the first network of its type
    parameters: int
    held_out_log_likelihood: float
    training_seconds: float
    bleu: dict[str, str]  # by set: the mean over runs, of the system that adds only this network
    gains: dict[str, str] = {}  # noqa: RUF012 (never changed); the same system's, with its interval
    scored_per_second: int | None = None


class RuleRow(NamedTuple):
    rule: str
    jobs: int
    seconds: float  # summed over the jobs
    megabytes: float | None  # of the largest


def _gain(score: Row) -> str:
    return f"{score['gain']} ({score['gain_low']} to {score['gain_high']})" if score.get("gain") else ""


def _jobs(results: Results) -> pd.DataFrame:
    rows = [(job.name, job.rule, job.seconds, job.megabytes) for job in results.jobs]
    return pd.DataFrame(rows, columns=["name", "rule", "seconds", "megabytes"]).astype({"megabytes": float})


def _speed(results: Results, network: str) -> int | None:
    """What the network scored in a second of its scoring jobs, their start-up included."""
    jobs, name = _jobs(results), re.escape(network)
    scoring = jobs["name"].str.fullmatch(rf"rescore\.{name}(\..*)?|score_lists\.[^.]*\.{name}\.[^.]*")
    seconds = jobs.loc[scoring, "seconds"].sum()
    return round(results.models[network].scored / seconds) if seconds else None


def network_rows(results: Results) -> list[NetworkRow]:
    usual = Layout.of(0, competing.FEATURES).sizes.keys()
    alone: dict[str, str] = {}
    for system, weights in results.weights.items():
        if len(added := list(weights.keys() - usual)) == 1:
            alone.setdefault(added[0], system)
    rows = []
    for name, model in results.models.items():
        first = next(other for other in results.models.values() if other.kind == model.kind).settings
        changes = ", ".join(
            f"{key}: {value}" for key, value in model.settings.items() if value != first.get(key)
        )
        figures = (model.curve[key] for key in ("parameters", "valid_log_likelihood", "seconds"))
        bleu = {s: results.score(alone[name], s)["bleu_mean"] if name in alone else "" for s in results.sets}
        gains = {s: _gain(results.score(alone[name], s)) if name in alone else "" for s in results.sets}
        rows.append(
            NetworkRow._make([name, model.kind, changes, *figures, bleu, gains, _speed(results, name)])
        )
    return rows


def rule_rows(results: Results) -> list[RuleRow]:
    """What each rule cost, in the order in which the rules first ended."""
    by_rule = _jobs(results).groupby("rule", sort=False)
    costs = by_rule.agg(jobs=("name", "size"), seconds=("seconds", "sum"), megabytes=("megabytes", "max"))
    return [
        RuleRow(rule, jobs, seconds, None if pd.isna(peak) else peak)
        for rule, jobs, seconds, peak in costs.itertuples()
    ]
