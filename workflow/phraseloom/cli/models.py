"""Commands that build the phrase-based models: links, table and language model."""

from pathlib import Path

import click

from phraseloom.align.settings import AlignSettings
from phraseloom.cli.options import EXISTING, output_option, settings_option, threads_option
from phraseloom.phrases.settings import ExtractSettings


@click.command()
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@output_option
@settings_option(AlignSettings)
@threads_option
def align(source: Path, target: Path, output: Path, settings: AlignSettings, threads: int) -> None:
    """Link the words of two tokenised files."""
    from phraseloom.align import stage

    stage.align(source, target, output, settings, threads)


@click.command()
@click.argument("forward", type=EXISTING)
@click.argument("reverse", type=EXISTING)
@output_option
def symmetrize(forward: Path, reverse: Path, output: Path) -> None:
    """Merge two directions' links by grow-diag-final-and."""
    from phraseloom.align import stage

    stage.symmetrize(forward, reverse, output)


@click.command()
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@click.argument("links", type=EXISTING)
@output_option
@settings_option(ExtractSettings)
@threads_option
def extract(
    source: Path, target: Path, links: Path, output: Path, settings: ExtractSettings, threads: int
) -> None:
    """Extract a scored Parquet phrase table from linked text."""
    from phraseloom.phrases import extract as stage

    stage.extract(source, target, links, output, settings, threads)


@click.command()
@click.argument("table", type=EXISTING)
@output_option
def dedupe(table: Path, output: Path) -> None:
    """List a table's pairs, each once, without counts."""
    from phraseloom.phrases import dedupe as stage

    stage.dedupe(table, output)


@click.command("add-columns")
@click.argument("table", type=EXISTING)
@click.argument("columns", type=EXISTING, nargs=-1)
@output_option
def add_columns(table: Path, columns: tuple[Path, ...], output: Path) -> None:
    """Join scorers' one-column files to a table."""
    from phraseloom.phrases import table as stage

    stage.add_columns(table, columns, output)
