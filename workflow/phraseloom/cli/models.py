"""Commands that build the phrase-based models: links, table and language model."""

from pathlib import Path

import click

from phraseloom.align.settings import AlignSettings
from phraseloom.cli.options import EXISTING, PATH, output_option, seed_option, settings_option, threads_option
from phraseloom.lm.settings import LanguageModelSettings, SelectSettings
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

    stage.align_files(source, target, output, settings, threads)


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


@click.command()
@click.argument("texts", type=EXISTING, nargs=-1, required=True)
@output_option
@click.option("--order", type=click.IntRange(1, 12), default=LanguageModelSettings.order, show_default=True)
@click.option("--mapped", is_flag=True, help="Write the folder that the decoder maps, instead of ARPA.")
@threads_option
def lm(texts: tuple[Path, ...], output: Path, order: int, mapped: bool, threads: int) -> None:
    """Estimate a Kneser-Ney language model of tokenised text."""
    from phraseloom.lm.stage import language_model

    language_model(texts, output, LanguageModelSettings(order), threads, mapped)


@click.command()
@click.argument("texts", type=EXISTING, nargs=-1)
@click.option("--like", type=EXISTING, required=True, help="A prepared corpus, whose dev set is the domain.")
@click.option("-o", "--output", "outputs", type=PATH, multiple=True, required=True, help="One for each text.")
@settings_option(SelectSettings)
@seed_option
def select(
    texts: tuple[Path, ...], like: Path, outputs: tuple[Path, ...], settings: SelectSettings, seed: int
) -> None:
    """Keep the text that is most like a dev set.

    TEXTS is a tokenised source and its target, or one file in the target language.
    """
    from phraseloom.lm import selection
    from phraseloom.systems.sets import DEV, read_set
    from phraseloom.text.vocabulary import Text

    if len(texts) not in (1, 2) or len(outputs) != len(texts):
        raise click.UsageError("Give one or two texts, and -o once for each.")
    dev = read_set(like, DEV)
    domains = [Text.from_lines(lines) for lines in (dev.source_tokens, dev.reference_tokens[0])]
    selection.select(texts, domains[-len(texts) :], outputs, settings, seed)


@click.command()
@click.argument("table", type=EXISTING)
@click.argument("columns", type=EXISTING, nargs=-1)
@output_option
def index(table: Path, columns: tuple[Path, ...], output: Path) -> None:
    """Lay a table and scorers' columns out for the decoder."""
    from phraseloom.decode.indexing import index_table

    index_table(table, output, columns)
