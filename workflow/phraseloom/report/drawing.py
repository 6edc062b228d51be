"""The look that all figures share, and their conversion to SVG."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTH, NARROW = 9.6, 4.0  # inches, for a desk and for a phone
_NARROWEST_PANEL = 2.3
BLUE, ORANGE, GREY = "#1f5fa8", "#d1600f", "#69727d"
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser sets the text, in a font that has its script
    "svg.hashsalt": "phraseloom",
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Points:
    """The labelled points of a figure, at fractions of its width and height from the top left."""

    labels: list[str]
    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    width: float  # inches
    points: Points | None = None


@contextmanager
def figure_style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(count: int, width: float, height: float, share_y: bool) -> tuple[Figure, np.ndarray]:
    """A figure with as many panels in a row as its `width` has room for. `height` is a row's."""
    columns = min(count, int(width / _NARROWEST_PANEL))
    rows = -(-count // columns)
    figure = Figure((width, rows * height))
    every = figure.subplots(rows, columns, sharey=share_y, squeeze=False).ravel()
    for spare in every[count:]:
        spare.set_visible(False)
    return figure, every[:count]


def printable(text: str) -> str:
    """`text` without the control characters that XML forbids."""
    return "".join(character for character in text if character.isprintable())


def finish(figure: Figure) -> Drawing:
    stream = io.BytesIO()
    figure.savefig(
        stream, format="svg", dpi=200, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return Drawing(stream.getvalue(), figure.get_figwidth())


def finish_points(figure: Figure, axes: Axes, labels: Sequence[str], x: Any, y: Any) -> Drawing:
    """Draw the figure, and say where its points came to lie."""
    drawing = finish(figure)
    places = (axes.transData + figure.transFigure.inverted()).transform(np.column_stack([x, y]))
    points = Points(list(labels), places[:, 0].round(4).tolist(), (1 - places[:, 1]).round(4).tolist())
    return replace(drawing, points=points)
