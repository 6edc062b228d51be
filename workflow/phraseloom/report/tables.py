"""The report's table of networks."""

import re
from typing import NamedTuple

from phraseloom.decode.features import REPAIR, Layout
from phraseloom.report.results import Results, Row


class NetworkRow(NamedTuple):
    network: str
    type: str
    changes: str  # its settings that differ from those of the first network of its type
    parameters: int
    held_out_log_likelihood: float
    training_seconds: float
    bleu: dict[str, str]  # by set: the mean over runs, of the system that adds only this network
    gains: dict[str, str]  # the same system's, with its interval
    scored_per_second: int | None


def _gain(score: Row) -> str:
    return f"{score['gain']} ({score['gain_low']} to {score['gain_high']})" if score.get("gain") else ""


def _speed(results: Results, network: str) -> int | None:
    """What the network scored in a second of its scoring jobs, their start-up included."""
    jobs, name = results.jobs, re.escape(network)
    scoring = jobs["name"].str.fullmatch(rf"rescore\.{name}(\..*)?|score_lists\.[^.]*\.{name}\.[^.]*")
    seconds = jobs.loc[scoring, "seconds"].sum()
    return (
        round(results.models[network].scored / seconds)
        if seconds and results.models[network].scored
        else None
    )


def network_rows(results: Results) -> list[NetworkRow]:
    usual = Layout.of(0, REPAIR).sizes.keys()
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
