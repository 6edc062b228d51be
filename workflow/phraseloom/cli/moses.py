"""Commands that read and write the files of Moses."""

from pathlib import Path
from typing import Any

import click

from phraseloom.cli.options import (
    EXISTING,
    PATH,
    json_object,
    memory_option,
    output_option,
    seed_option,
    settings_option,
    threads_option,
)
from phraseloom.formats.settings import ReadSettings
from phraseloom.settings import build
from phraseloom.tune.settings import TuneSettings


@click.command()
@click.argument("table", type=EXISTING)
@click.option("--moses", "folder", type=PATH, required=True, metavar="DIR", help="The folder to write into.")
@threads_option
def export(table: Path, folder: Path, threads: int) -> None:
    """Write a table, or a whole system, as Moses's files.

    A Parquet table gives phrase-table.gz and reordering-table.gz. A system's folder also gives lm.arpa.gz
    and moses.ini.
    """
    from phraseloom.systems import moses as system

    system.export(table, folder, threads)


@click.command("import")
@click.argument("table", type=EXISTING)
@click.option("--reordering", type=EXISTING, help="Its wbe-msd-bidirectional-fe reordering table.")
@click.option("--unescape", is_flag=True, help="Turn escapes such as &amp; back into characters.")
@memory_option
@output_option
def import_table(table: Path, reordering: Path | None, unescape: bool, memory_mb: int, output: Path) -> None:
    """Convert a Moses phrase table to Parquet."""
    from phraseloom.moses import tables

    tables.import_table(table, output, reordering, unescape, memory_mb)


@click.command("import-lm")
@click.argument("arpa", type=EXISTING)
@output_option
def import_lm(arpa: Path, output: Path) -> None:
    """Convert an ARPA model to the folder that the decoder maps."""
    from phraseloom.lm.stage import import_model

    import_model(arpa, output)


@click.command("import-links")
@click.argument("links", type=EXISTING)
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@click.option(
    "--original", required=True, metavar="JSON", callback=json_object, help="train, source, target and read."
)
@output_option
def import_links(links: Path, source: Path, target: Path, original: dict[str, Any], output: Path) -> None:
    """Keep the links of the pairs that survived cleaning."""
    from phraseloom.align.given import adopt_links
    from phraseloom.formats.corpora.reading import read_pairs

    settings = build(ReadSettings, original.get("read", {}))
    pairs = read_pairs(original["train"], original["source"], original["target"], settings)
    adopt_links(links, ((pair.source, pair.target) for pair in pairs), source, target, output)


@click.command()
@click.argument("nbest", type=EXISTING)
@click.argument("references", type=EXISTING, nargs=-1, required=True)
@settings_option(TuneSettings)
@seed_option
@threads_option
def optimize(
    nbest: Path, references: tuple[Path, ...], settings: TuneSettings, seed: int, threads: int
) -> None:
    """Fit weights to a Moses n-best list, and print them."""
    from phraseloom.moses import optimize as lists

    weights, bleu = lists.optimize(nbest, references, settings, seed, threads)
    click.echo(
        f"{'BLEU' if settings.metric in ('auto', 'bleu') else 'Score'} on the lists: {bleu:.2f}", err=True
    )
    for name, values in weights.items():
        click.echo(f"{name}= {' '.join(f'{value:.7g}' for value in values)}")
