"""Figures of the systems and of the run."""

import numpy as np
from matplotlib.figure import Figure

from phraseloom.decode.features import REORDERING, TRANSLATION, UNKNOWN_PENALTY, Weights, score_names
from phraseloom.phrases.table import REORDERING_COLUMNS
from phraseloom.report.drawing import BLUE, GREY, ORANGE, Drawing, finish, panels
from phraseloom.report.results import Results

_TURNS = [", ".join(reversed(column.split("_"))) for column in REORDERING_COLUMNS]


def scores(results: Results, width: float) -> Drawing:
    systems = list(results.weights)
    figure, every = panels(len(results.sets), width, 1.1 + 0.3 * len(systems), share_y=True)
    for axes, name in zip(every, results.sets, strict=True):
        rows = [results.score(system, name) for system in systems]
        bleu, interval, mean = ([float(row[key]) for row in rows] for key in ("bleu", "ci", "bleu_mean"))
        axes.axvline(bleu[0], color=GREY, linewidth=0.8, linestyle=":")
        axes.errorbar(bleu, systems, xerr=interval, fmt="o", color=BLUE, capsize=3, linewidth=1.2)
        axes.plot(mean, systems, "|", color=ORANGE, markersize=13, markeredgewidth=1.6, zorder=3)
        axes.set(title=name, xlabel="BLEU", ylim=(len(systems) - 0.4, -0.6))
    return finish(figure)


def learning(results: Results, width: float) -> Drawing:
    figure, every = panels(len(results.models), width, 2.7, share_y=False)
    for axes, (name, model) in zip(every, results.models.items(), strict=True):
        points = model.curve["points"]
        epochs = [point["epoch"] for point in points]
        for key, label, colour in ("train_loss", "training", GREY), ("valid_loss", "held out", BLUE):
            axes.plot(epochs, [point[key] for point in points], ".-", color=colour, label=label)
        if "first_loss" in model.curve:
            axes.axhline(model.curve["first_loss"], color=BLUE, linestyle=":", label="held out, as it came")
            axes.plot(
                epochs[-1], model.curve["last_loss"], "o", color=ORANGE, label="held out, mixed with that"
            )
        axes.set(title=name, xlabel="Passes over the data", ylabel="Nats per symbol")
    every[0].legend()
    return finish(figure)


def _named_shares(weights: Weights) -> dict[str, float]:
    """Each tuned weight, as its share of their absolute sum."""
    names = {REORDERING: _TURNS, TRANSLATION: score_names(len(weights[TRANSLATION]))}
    flat = {
        name: value
        for feature, values in weights.items()
        for name, value in zip(names.get(feature, [feature]), values, strict=True)
        if feature != UNKNOWN_PENALTY
    }
    total = sum(map(abs, flat.values())) or 1.0
    return {name: value / total for name, value in flat.items()}


def weights(results: Results, width: float) -> Drawing:
    shares = {system: _named_shares(own) for system, own in results.weights.items()}
    features = list(dict.fromkeys(name for own in shares.values() for name in own))
    grid = np.array([[own.get(name, np.nan) for own in shares.values()] for name in features])
    figure = Figure((max(width, 1.6 + 0.85 * len(shares)), 0.6 + 0.23 * len(features)))
    axes, reach = figure.subplots(), 1.5 * np.nanmax(np.abs(grid))
    axes.pcolormesh(grid, cmap="RdBu", vmin=-reach, vmax=reach, edgecolors="white")
    for row, column in np.argwhere(~np.isnan(grid)):
        axes.text(column + 0.5, row + 0.5, f"{grid[row, column]:.3f}", ha="center", va="center")
    axes.set_xticks(np.arange(len(shares)) + 0.5, shares)
    axes.set_yticks(np.arange(len(features)) + 0.5, features)
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return finish(figure)


def resources(results: Results, width: float) -> Drawing:
    by_rule = results.jobs.groupby("rule", sort=False)
    figure, (time, memory) = panels(2, width, 0.8 + 0.22 * len(by_rule), share_y=True)
    names = [rule if jobs == 1 else f"{rule} × {jobs}" for rule, jobs in by_rule.size().items()]
    time.bar_label(time.barh(names, by_rule["seconds"].sum(), color=BLUE), fmt="%.1f", padding=3)
    peaks = by_rule["megabytes"].max().fillna(0)
    labels = [f"{peak:,.0f}" if peak else "" for peak in peaks]
    memory.bar_label(memory.barh(names, peaks, color=GREY), labels, padding=3)
    for axes, title in (time, "Seconds, all jobs"), (memory, "Peak MB, largest job"):
        axes.set_title(title)
        axes.margins(x=0.16, y=0.01)
    time.invert_yaxis()
    return finish(figure)
