"""Commands that build the phrase-based models: links, table and language model."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from phraseloom.align.settings import AlignSettings
from phraseloom.cli.options import (
    EXISTING,
    PATH,
    memory_option,
    output_option,
    seed_option,
    settings_option,
    shard_option,
    threads_option,
)
from phraseloom.lm.settings import LanguageModelSettings, SelectSettings
from phraseloom.phrases.settings import ExtractSettings, PruneSettings
from phraseloom.shards import WHOLE, Shard


@click.command()
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@output_option
@settings_option(AlignSettings)
@threads_option
@click.option("--gold", type=EXISTING, help="True links of the first lines, `i-j` sure and `ipj` possible.")
@shard_option
@click.option("--counts", type=EXISTING, multiple=True, help="With --shard: each folder from `count-links`.")
def align(gold: Path | None, shard: Shard | None, counts: tuple[Path, ...], **arguments: Any) -> None:
    """Link the words of two tokenised files.

    With --gold, also print the alignment error rate, precision and recall.
    """
    if gold and shard:
        raise click.UsageError("--gold scores a whole alignment. Leave --shard out.")
    if counts and not shard:
        raise click.UsageError("--counts goes with --shard.")
    from phraseloom.align import stage

    if shard:
        stage.align_shard(shard=shard, counts=counts, **arguments)
    elif scores := stage.align_files(gold=gold, **arguments):
        print(
            f"error rate {scores.error_rate:.1%}, precision {scores.precision:.1%}, "
            f"recall {scores.recall:.1%}, on {scores.sentences:,} sentence pairs"
        )


@click.command("count-links")
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@output_option
@settings_option(AlignSettings)
@threads_option
@shard_option
def count_links(shard: Shard | None, **arguments: Any) -> None:
    """Count each block's expected links, for aligning in shards."""
    from phraseloom.align import stage

    stage.count_shard(shard=shard or WHOLE, **arguments)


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
@memory_option
@shard_option
@click.option("--words", type=EXISTING, help="With --shard: the file from `count-words`.")
def extract(shard: Shard | None, words: Path | None, **arguments: Any) -> None:
    """Extract a scored Parquet phrase table from linked text."""
    if (shard is None) != (words is None):
        raise click.UsageError("--shard and --words go together.")
    # Arrow's own allocator would keep 60 MB of freed memory. The choice is read when Arrow is imported.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from phraseloom.phrases import extract as stage

    if shard and words:
        stage.extract_shard(probabilities=words, shard=shard, **arguments)
    else:
        stage.extract(**arguments)


@click.command("count-words")
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@click.argument("links", type=EXISTING)
@output_option
@threads_option
@memory_option
def count_words(**arguments: Any) -> None:
    """Count word translation probabilities, for extracting in shards."""
    from phraseloom.phrases import extract as stage

    stage.count_words(**arguments)


@click.command()
@click.argument("kind", type=click.Choice(["lines", "links", "table", "rows"]))
@click.argument("parts", type=EXISTING, nargs=-1, required=True)
@output_option
@threads_option
@memory_option
def gather(kind: str, parts: tuple[Path, ...], output: Path, threads: int, memory_mb: int) -> None:
    """Join the outputs of a stage's shards, given in order.

    KIND is lines for `tokenize`, links for `align`, table for `extract`, and rows for `rescore` and
    `decode-sets`.
    """
    if kind == "lines":
        from phraseloom.shards import gather_lines

        gather_lines(parts, output)
    elif kind == "links":
        from phraseloom.align.stage import gather_links

        gather_links(parts, output)
    elif kind == "table":
        from phraseloom.phrases.merge import gather_table

        gather_table(parts, output, memory_mb, threads)
    else:
        from phraseloom.phrases.table import concatenate

        concatenate(parts, output)


@click.command()
@click.argument("table", type=EXISTING)
@output_option
def dedupe(table: Path, output: Path) -> None:
    """List a table's pairs, each once, without counts."""
    from phraseloom.phrases import dedupe as stage

    stage.dedupe(table, output)


@click.command("score-letters")
@click.argument("table", type=EXISTING)
@click.argument("source", type=EXISTING)
@click.argument("target", type=EXISTING)
@output_option
def score_letters(**arguments: Any) -> None:
    """Write three columns that judge a table's targets by their letters.

    SOURCE and TARGET are the tokenised text that TABLE was extracted from.
    """
    from phraseloom.phrases.letters import score_letters

    score_letters(**arguments)


@click.command()
@click.argument("table", type=EXISTING)
@output_option
@click.option("--name", default="rnn", show_default=True, help="The network's column in the table.")
@click.option("--by-counts", is_flag=True, help="Judge by counts alone, without the network.")
@settings_option(PruneSettings)
def prune(table: Path, output: Path, name: str, by_counts: bool, settings: PruneSettings) -> None:
    """Cut a Parquet table down to its most useful rows."""
    from phraseloom.phrases import prune as stage

    stage.prune(table, output, settings, None if by_counts else name)


@click.command()
@click.argument("corpus", type=EXISTING)
@click.argument("own", type=EXISTING)
@click.option("--background", type=EXISTING, help="A folder from `background`.")
@click.option(
    "--most", type=click.IntRange(min=1), default=SelectSettings.background_pairs, help="Background pairs."
)
@click.option("--held-out", is_flag=True, help="Put back the pairs that were held out.")
@seed_option
@output_option
def pool(**arguments: Any) -> None:
    """Put the training text of the folder OWN and a background together, for the prepared CORPUS."""
    from phraseloom.lm import pooling

    pooling.pool(**arguments)


@click.command("adapt-table")
@click.argument("table", type=EXISTING)
@click.argument("text", type=EXISTING)
@click.argument("links", type=EXISTING)
@click.option("--own", type=PATH, required=True, help="Where to write the table of your own text alone.")
@output_option
@settings_option(ExtractSettings)
@threads_option
@memory_option
def adapt_table(**arguments: Any) -> None:
    """Score a TABLE again so that your own pairs come first. It is of TEXT, from `pool`, and its LINKS."""
    from phraseloom.phrases import adaptation

    adaptation.adapt_table(**arguments)


@click.command("add-columns")
@click.argument("table", type=EXISTING)
@click.argument("columns", type=EXISTING, nargs=-1)
@output_option
def add_columns(table: Path, columns: tuple[Path, ...], output: Path) -> None:
    """Join scorers' one-column files to a table."""
    from phraseloom.phrases.table import add_columns

    add_columns(table, columns, output)


@click.command()
@click.argument("texts", type=EXISTING, nargs=-1, required=True)
@output_option
@settings_option(LanguageModelSettings)
@click.option("--order", type=int, help=f"Longest n-gram.  [default: {LanguageModelSettings.order}]")
@click.option("--mapped", is_flag=True, help="Write the folder that the decoder maps, instead of ARPA.")
@click.option("--prune", type=int, help="Drop n-grams of 3 words or more seen at most this often.")
@click.option("--background", type=EXISTING, help="Text of another domain, to mix a second model in.")
@click.option("--like", type=EXISTING, help="A prepared corpus, whose dev set weights the two.")
@click.option("--held-out", type=EXISTING, help="More text like TEXTS, which may hold that dev set.")
@threads_option
@memory_option
def lm(settings: LanguageModelSettings, order: int | None, prune: int | None, **arguments: Any) -> None:
    """Estimate a Kneser-Ney language model of tokenised text."""
    if (arguments["background"] is None) != (arguments["like"] is None):
        raise click.UsageError("--background and --like go together.")
    from phraseloom.lm.stage import language_model

    flags = {name: value for name, value in (("order", order), ("prune", prune)) if value is not None}
    language_model(settings=replace(settings, **flags), **arguments)


@click.command()
@click.argument("text", type=EXISTING)
@output_option
@threads_option
@memory_option
def endings(**arguments: Any) -> None:
    """Estimate a language model of the word endings in tokenised text."""
    from phraseloom.lm.endings import endings_model

    endings_model(**arguments)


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
    if len(texts) not in (1, 2) or len(outputs) != len(texts):
        raise click.UsageError("Give one or two texts, and -o once for each.")
    from phraseloom.lm.selection import select_like_dev

    select_like_dev(texts, like, outputs, settings, seed)


@click.command()
@click.argument("table", type=EXISTING)
@click.argument("columns", type=EXISTING, nargs=-1)
@output_option
@memory_option
def index(table: Path, columns: tuple[Path, ...], output: Path, memory_mb: int) -> None:
    """Lay a table and scorers' columns out for the decoder."""
    from phraseloom.decode.indexing import index_table

    index_table(table, output, columns, memory_mb)
