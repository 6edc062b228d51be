"""Figures of the paper's analyses. Their data are described in analysis/paper.py."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from phraseloom.report.drawing import BLUE, GREY, Drawing, finish, finish_points, panels, printable

Join = Callable[[str], str]  # from tokens to text
_LETTER, _LINE = 0.065, 0.024  # the room that a label takes: in inches, and as a fraction of the height
_MOST_LABELS = 220


def scatter(data: Mapping[str, Any], source: Join, target: Join, width: float) -> Drawing:
    figure = Figure((width, 5.2))
    axes, x, y = figure.subplots(), data["table"], data["network"]
    axes.scatter(x, y, s=7, color=BLUE, alpha=0.35, linewidths=0, rasterized=True)
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlabel="Table: log p(target | source)", ylabel="Network: log p(target | source)")
    if data["correlation"] is not None:
        axes.set_title(f"Correlation over the whole table: {data['correlation']:.2f}")
    pairs = zip(data["source"], data["target"], strict=True)
    return finish_points(figure, axes, [f"{source(one)} → {target(other)}" for one, other in pairs], x, y)


def _with_room(labels: list[str], places: np.ndarray, width: float) -> list[int]:
    """The earliest points whose labels do not overlap."""
    unit = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    reach = np.array([[_LETTER / width * (len(label) + 2), _LINE] for label in labels]) / 2
    kept: list[int] = []
    for point in range(len(labels)):
        if (np.abs(unit[kept] - unit[point]) > reach[kept] + reach[point]).any(axis=1).all():
            kept.append(point)
    return kept[:_MOST_LABELS]


def text_map(data: Mapping[str, Any], join: Join, width: float) -> Drawing:
    figure = Figure((width, 6.4))
    axes, labels = figure.subplots(), list(map(join, data["text"]))
    places = np.column_stack([data["x"], data["y"]])
    x, y = places.T
    axes.scatter(x, y, s=9, color=BLUE, alpha=0.3, linewidths=0, rasterized=True)
    for point in _with_room(labels, places, width):
        label = printable(labels[point])
        axes.text(x[point], y[point], label, fontsize=7, ha="center", va="bottom", in_layout=False)
    axes.margins(0.77 / width, 0.04)
    axes.set_axis_off()
    return finish_points(figure, axes, labels, x, y)


def gates(data: Mapping[str, Any], width: float) -> Drawing:
    figure, every = panels(1 if data["reset"] is None else 2, width, 3.2, share_y=False)
    if data["reset"] is None:
        (axes,) = every
        axes.hist(data["span"], color=BLUE)
        axes.set(title=f"The {data['unit']} unit has no such gates", xlabel="Span in words", ylabel="Units")
        return finish(figure)
    for axes, gate in zip(every, ("reset", "update"), strict=True):
        axes.scatter(data["span"], data[gate], s=12, color=BLUE, alpha=0.6, linewidths=0)
        correlation = data[f"{gate}_correlation"]
        title = "" if correlation is None else f"Correlation {correlation:.2f}"
        axes.set(title=title, xlabel="Span in words", ylabel=f"Mean {gate} gate", ylim=(0, 1))
    return finish(figure)
