"""The report stage: draw the figures, and fill the page."""

from collections.abc import Sequence
from pathlib import Path

from phraseloom import __version__
from phraseloom.files import PathLike, write_bytes, write_text
from phraseloom.report import analyses, figures
from phraseloom.report.drawing import NARROW, WIDTH, Drawing, figure_style
from phraseloom.report.outlook import read_outlook
from phraseloom.report.quality import read_quality
from phraseloom.report.results import Results, read_results
from phraseloom.report.samples import translate_samples
from phraseloom.report.tables import network_rows
from phraseloom.report.templating import templates
from phraseloom.results import ResultsFolder
from phraseloom.text.languages import english_name
from phraseloom.text.pipeline import TextPipeline


def _joiner(pipeline: TextPipeline, side: str) -> analyses.Join:
    return lambda tokens: pipeline.join(tokens.split(" "), side)


def draw(results: Results, width: float) -> dict[str, Drawing]:
    """The figures by name. Each has a caption of that name in workflow/report."""
    source, target = (_joiner(results.pipeline, side) for side in ("source", "target"))
    with figure_style():
        drawings = {
            "scores": figures.scores(results, width),
            "weights": figures.weights(results, width),
            "resources": figures.resources(results, width),
        }
        if results.models:
            drawings["learning"] = figures.learning(results, width)
        if analysis := results.analysis:
            drawings["scatter"] = analyses.scatter(analysis["scatter"], source, target, width)
            for name, join in ("source_words", source), ("target_words", target), ("phrases", source):
                drawings[name] = analyses.text_map(analysis[name], join, width)
            drawings["gates"] = analyses.gates(analysis["units"], width)
    return drawings


def report(
    folder: PathLike,
    output: PathLike,
    models: Sequence[Path] = (),
    analysis: Path | None = None,
    figure_folder: Path | None = None,
) -> None:
    """Write the page about the results in `folder`, and its figures as SVG files if they have a folder."""
    results = read_results(Path(folder), models, analysis)
    drawings, shown = draw(results, WIDTH), results.sets[1]
    judged = ResultsFolder(folder).best_system().name
    compared = list(dict.fromkeys([next(iter(results.weights)), judged]))
    qualities = {name: read_quality(Path(folder), name, compared, judged) for name in results.sets[1:]}
    joiners = {side: _joiner(results.pipeline, side) for side in ("source", "target")}
    page = templates(name=english_name, **joiners).get_template("page.html")
    text = page.render(
        results=results,
        drawings=drawings,
        narrow=draw(results, NARROW),
        outlook=read_outlook(Path(folder), results, judged),
        networks=network_rows(results),
        judged=judged,
        qualities={name: quality for name, quality in qualities.items() if quality},
        sample_set=shown,
        samples=translate_samples(Path(folder), shown, list(results.weights)),
        version=__version__,
    )
    if figure_folder:
        for name, drawing in drawings.items():
            with write_bytes(figure_folder / f"{name}.svg") as stream:
                stream.write(drawing.svg)
    write_text(output, text)
