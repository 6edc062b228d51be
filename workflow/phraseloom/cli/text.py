"""Commands that read and prepare text, and those that query and export the glossary."""

import sys
from pathlib import Path
from typing import Any

import click

from phraseloom.cli.options import (
    EXISTING,
    PATH,
    json_object,
    output_option,
    seed_option,
    settings_option,
    shard_option,
)
from phraseloom.corpus.settings import CleanSettings, TokenizeSettings
from phraseloom.errors import UserError
from phraseloom.formats.settings import ReadSettings
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.settings import build
from phraseloom.shards import Shard

source_option = click.option("--source", required=True, metavar="LANG", help="Source language, such as en.")
target_option = click.option("--target", required=True, metavar="LANG", help="Target language, such as fr.")


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@source_option
@target_option
@settings_option(ReadSettings)
def read(corpus: tuple[str, ...], source: str, target: str, settings: ReadSettings) -> None:
    """Print the pairs of CORPUS as read, before cleaning, as JSON Lines.

    CORPUS is a file with both languages, a prefix (data/train for data/train.en and data/train.fr),
    a folder or a glob. --settings takes the `read` section, such as '{"columns": ["1", "3"]}'.
    """
    from phraseloom.corpus.preview import print_pairs

    print_pairs(corpus, source, target, settings, sys.stdout)


corpus_option = click.option(
    "--corpus", required=True, metavar="JSON", callback=json_object, help="train, dev, test and tokenized."
)
sections_option = click.option(
    "--settings", default="{}", metavar="JSON", callback=json_object, help="read, clean, tokenize."
)


def _built(corpus: dict[str, Any], settings: dict[str, Any], **others: Any) -> dict[str, Any]:
    """A command's arguments, with those two options as the stage takes them."""
    from phraseloom.corpus.prepare import Corpus, PrepareSettings

    kinds = {"read": ReadSettings, "clean": CleanSettings, "tokenize": TokenizeSettings}
    sections = {
        name: build(kinds[name], values) if name in kinds else values for name, values in settings.items()
    }
    return others | {"corpus": build(Corpus, corpus), "settings": build(PrepareSettings, sections)}


@click.command()
@click.argument("parts", type=EXISTING, nargs=-1)
@source_option
@target_option
@corpus_option
@sections_option
@seed_option
@shard_option
@output_option
def prepare(parts: tuple[Path, ...], seed: int, shard: Shard | None, **arguments: Any) -> None:
    """Read, clean, tokenise and truecase a corpus, and set dev and test aside.

    With --shard, only tokenise that share of the training pairs. PARTS are all such shares, in order.
    """
    from phraseloom.corpus import prepare as stage

    if shard:
        stage.tokenize_shard(**_built(**arguments), shard=shard)
    else:
        stage.prepare(**_built(**arguments), seed=seed, parts=parts)


@click.command()
@source_option
@target_option
@corpus_option
@sections_option
@click.option("--notices", type=EXISTING, help="Its licence notices, to keep with every system.")
@seed_option
@output_option
def background(**arguments: Any) -> None:
    """Prepare the corpus's `train` as background text, without the sources of its `dev` and `test`."""
    from phraseloom.corpus.background import prepare_background

    prepare_background(**_built(**arguments))


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--without", multiple=True, metavar="PACKAGE", help="A package to leave out; repeatable.")
@output_option
def apps(**arguments: Any) -> None:
    """Fetch the catalogues of builtin:apps for the languages SOURCE and TARGET."""
    from phraseloom.corpus.apps import fetch_apps

    fetch_apps(**arguments)


@click.command()
@click.argument("pipeline", type=EXISTING)
@click.argument("files", type=PATH, nargs=-1)
@click.option("--side", type=click.Choice(["source", "target"]), required=True, help="The text's language.")
@click.option("--encoding", help="Encoding of the files.  [default: detected]")
@shard_option
@output_option
def tokenize(pipeline: Path, **arguments: Any) -> None:
    """Turn text in one language into tokens, as the corpus with this PIPELINE (pipeline.json) was."""
    from phraseloom.corpus.prepare import tokenize_files
    from phraseloom.text.pipeline import TextPipeline

    tokenize_files(TextPipeline.load(pipeline), **arguments)


@click.command("demo-corpus")
@click.argument("manifest", type=EXISTING)
@click.option("--cache", type=PATH, help="A folder for the wheels.  [default: your cache folder]")
@output_option
def demo_corpus(manifest: Path, cache: Path | None, output: Path) -> None:
    """Build the demo corpus (.jsonl or .tsv) from the wheels that MANIFEST pins."""
    from phraseloom.corpus.demo import build_demo_corpus

    build_demo_corpus(manifest, output, cache)


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@source_option
@click.option("--target", metavar="LANG", help="Target language.  [default: all that a repository has]")
@click.option(
    "-o", "--output", type=PATH, default="config.yaml", show_default=True, help="The file to write."
)
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@settings_option(ReadSettings)
def init(
    corpus: tuple[str, ...],
    source: str,
    target: str | None,
    output: Path,
    force: bool,
    settings: ReadSettings,
) -> None:
    """Look at CORPUS, and write a short configuration for it.

    CORPUS is a translation memory, a spreadsheet or anything else that `phraseloom read` takes. Without
    --target it is a repository: all its languages are found, and new ones are added to an earlier file.
    """
    if not target:
        from phraseloom.planning.config.repository import write_project_config

        if not all(Path(one).is_dir() or Path(one).suffix == ".xcstrings" for one in corpus):
            raise click.UsageError("Missing option '--target'. Only a repository's folder needs none.")
        click.echo(write_project_config(corpus, source, output, settings, force), err=True)
        return
    from phraseloom.corpus.starter import write_config

    if output.exists() and not force:
        raise UserError("already exists. Name another file with -o, or add --force to replace it.", output)
    click.echo(write_config(corpus, source, target, output, settings), err=True)


@click.command()
@click.argument("table", type=PATH)
@click.argument("phrase", nargs=-1, required=True)
@click.option("--reverse", is_flag=True, help="Search the target language first.")
@click.option(
    "-n", "--limit", type=click.IntRange(min=1), default=10, show_default=True, help="Translations."
)
@click.option(
    "--examples", type=click.IntRange(min=0), default=1, show_default=True, help="Sentences for each."
)
def lookup(table: Path, phrase: tuple[str, ...], reverse: bool, limit: int, examples: int) -> None:
    """Print the translations of PHRASE, in either language, best first.

    TABLE is a Parquet phrase table, a results folder or a system's folder.
    """
    from phraseloom.glossary.lookup import lookup as look_up

    matches = look_up(table, " ".join(phrase), reverse=reverse, limit=limit, examples=examples)
    if not matches:
        raise UserError(f"has no '{' '.join(phrase)}' in either language. Try fewer words.", table)
    click.echo(f"{matches[0].phrase} ({'target' if matches[0].reverse else 'source'} language):", err=True)
    for match in matches:
        figures = [f"p={match.probability:.3f}"]
        figures += [] if match.count is None else [f"count={match.count}"]
        figures += [f"{name}={score:.2f}" for name, score in match.scores.items()]
        click.echo("\t".join([match.translation, *figures]))
        for example in match.examples:
            click.echo(f"    {example.text}\n    → {example.translation}")


@click.command()
@click.argument("table", type=PATH)
@click.option(
    "-o",
    "--output",
    "outputs",
    required=True,
    multiple=True,
    type=PATH,
    help="A .tsv, .xlsx, .tmx or .tbx file; repeatable.",
)
@click.option("--corpus", type=EXISTING, help="The folder from `prepare`.  [default: found beside the table]")
@click.option("--source", metavar="LANG", help="The source language of a table that comes alone.")
@click.option("--target", metavar="LANG", help="Its target language.")
@settings_option(GlossarySettings)
def glossary(table: Path, outputs: tuple[Path, ...], **options: Any) -> None:
    """Export the best pairs of TABLE: a Parquet table, a results folder or a system's folder."""
    from phraseloom.glossary.export import export_glossary

    export_glossary(table, *outputs, **options)
