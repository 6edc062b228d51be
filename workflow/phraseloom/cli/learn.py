"""The `learn` command."""

from pathlib import Path

import click

from phraseloom.cli.options import EXISTING, settings_option
from phraseloom.formats.settings import ReadSettings


@click.command()
@click.argument("system", type=EXISTING)
@click.argument("corpus", nargs=-1, required=True)
@settings_option(ReadSettings)
def learn(system: Path, corpus: tuple[str, ...], settings: ReadSettings) -> None:
    """Teach a system corrected translations, with no retraining.

    CORPUS is anything that `phraseloom read` takes, such as a reviewed catalogue. --settings takes the `read`
    section. The pairs are added to corrections.jsonl; deleting a line there undoes one, after the next run
    if a run has trained on it. A pair that changes a placeholder, a tag or a link target is refused, and the
    others are learnt.
    """
    from phraseloom.teaching import learn

    learn(system, corpus, settings)
