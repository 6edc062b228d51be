"""Filling in every language of a run with `targets`, one after the other."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from phraseloom.documents.fill import Summary
from phraseloom.documents.jobs import Input
from phraseloom.documents.languages import ProjectFiles
from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import Progress
from phraseloom.results import Obstacle
from phraseloom.systems.find import find_system
from phraseloom.translator import Translator

Load = Callable[[Path], Translator]
Fill = Callable[[Translator, Sequence[Input], Request], Summary]


def fill_languages(
    results: Path,
    languages: Mapping[str, Obstacle | None],
    inputs: Sequence[Input],
    source: str | None,
    settings: ReadSettings,
    load: Load,
    fill: Fill,
) -> Summary:
    """A language with a fault is left as it was, and the others are filled."""
    whole, progress = Summary(), Progress("Filling languages", len(languages))
    files: ProjectFiles | None = None
    for code, obstacle in languages.items():
        progress.advance()
        if obstacle:
            whole.obstacles[code] = obstacle
            continue
        try:
            translator = load(find_system(results / code, quiet=True))
            files = files or ProjectFiles(
                inputs, source or translator.engine.models.pipeline.source, settings
            )
            own, request = files.among(code, languages)
            if own:
                whole.add(code, fill(translator, own, request))
            elif inputs[0].optional:
                whole.obstacles[code] = Obstacle("it has no file here, and no source to make one from", False)
        except UserError as error:
            whole.obstacles[code] = Obstacle(str(error), is_failure=True)
    if not (whole.languages or any(obstacle.is_failure for obstacle in whole.obstacles.values())):
        message = "has no file for any language that has a system. For a template, give --target."
        raise UserError(message, inputs[0].folder if inputs[0].optional else inputs[0].path)
    return whole
