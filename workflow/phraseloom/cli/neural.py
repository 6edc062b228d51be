"""Commands that train and use the networks."""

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
    threads_option,
)
from phraseloom.neural.settings import DEVICES, ProposalSettings
from phraseloom.scorers import find_scorer
from phraseloom.settings import build

model_argument = click.argument("model", type=EXISTING)
name_option = click.option(
    "--name", default="rnn", show_default=True, help="The network's column in the table."
)
device_option = click.option(
    "--device", type=click.Choice(DEVICES), default="auto", show_default=True, help="Where the network runs."
)
tokenized_option = click.option("--tokenized", is_flag=True, help="Take and give tokens, not text as typed.")
table_option = click.option(
    "--table", type=EXISTING, help="A Parquet phrase table.  [default: the one in MODEL's results folder]"
)
side_option = click.option(
    "--side", type=click.Choice(["source", "target"]), default="source", show_default=True
)
POSITIVE = click.IntRange(min=1)
count_option = click.option("-n", type=POSITIVE, default=10, show_default=True, help="How many to print.")


@click.command()
@click.argument("kind")
@click.argument("data", type=EXISTING)
@output_option
@click.option("--settings", default="{}", metavar="JSON", callback=json_object, help="KIND's settings.")
@seed_option
@threads_option
@click.option("--checkpoint", type=PATH, help="A folder to save progress in, and to resume from.")
@click.option("--text", type=EXISTING, help="The corpus's text pipeline, to keep with the model.")
@click.option("--table", type=EXISTING, help="The corpus's phrase table, for an attention model to train on.")
@click.option("--background", type=EXISTING, help="More data like DATA, of another domain.")
@click.option("--start", type=EXISTING, help="A model of that data alone, to adapt to DATA.")
@click.option("--cuda-graphs", is_flag=True, help="Replay each step as a CUDA graph. Experimental.")
@click.option(
    "--processes", type=click.IntRange(min=0), default=1, help="Above 1: train under torchrun, on a GPU each."
)
def train(kind: str, settings: dict[str, Any], processes: int, **arguments: Any) -> None:
    """Train a network.

    KIND is a scorer, such as rnn, cslm or attention. DATA is a Parquet file of pairs for a phrase scorer,
    tokenised target text for cslm, and a prepared corpus's folder for the other sentence scorers.
    """
    built = build(find_scorer(kind).settings, settings)
    if processes > 1:
        from phraseloom.neural.train.distributed import relaunch, worker_count

        if (processes := worker_count(processes, built.device)) > 1:
            relaunch(processes)
        arguments["threads"] = max(arguments["threads"] // processes, 1)

    from phraseloom.neural.train.stage import train

    train(kind, settings=built, **arguments)


@click.command()
@click.argument("table", type=EXISTING)
@model_argument
@output_option
@name_option
@click.option("--column-only", is_flag=True, help="Write only the new column, in the table's row order.")
@shard_option
@threads_option
@device_option
def rescore(**arguments: Any) -> None:
    """Add a network's score to every pair of a phrase table.

    TABLE is Parquet or Moses text. The output is Parquet if its name ends in .parquet, and Moses text if not.
    """
    from phraseloom.rescoring.rescore import rescore

    rescore(**arguments)


@click.command()
@model_argument
@click.argument("pairs", type=click.Path(path_type=Path, exists=True, allow_dash=True))
@tokenized_option
@threads_option
@device_option
def score(model: Path, pairs: Path, **options: Any) -> None:
    """Print source, target and log-probability for each pair.

    PAIRS has a source phrase, a tab and a target phrase on each line; - is standard input.
    """
    from phraseloom.formats.tables.inputs import read_tabbed_pairs

    rows = read_tabbed_pairs(Path("/dev/stdin") if str(pairs) == "-" else pairs)

    from phraseloom.neural.api import PhraseModel

    for (source, target), value in zip(rows, PhraseModel(model, **options).score(rows), strict=True):
        print(f"{source}\t{target}\t{value:.4f}")


@click.command()
@model_argument
@click.argument("phrase")
@count_option
@click.option("--beam", type=POSITIVE, default=50, show_default=True, help="Width of the beam.")
@click.option("--samples", type=POSITIVE, help="Rank this many random draws, and do not search.")
@click.option(
    "--temperature",
    type=click.FloatRange(min=0.01),
    default=1.0,
    show_default=True,
    help="Above 1, draws vary more.",
)
@click.option("--max-words", type=POSITIVE, default=12, show_default=True, help="Longest target.")
@seed_option
@table_option
@tokenized_option
@device_option
def generate(
    model: Path, phrase: str, table: Path | None, tokenized: bool, device: str, **search: Any
) -> None:
    """Print likely target phrases and their log-probabilities.

    With a table, a third column says `new` for the targets that it lacks, and `table` for the others.
    """
    from phraseloom.neural.api import PhraseModel

    marks = {None: "", True: "\ttable", False: "\tnew"}
    network = PhraseModel(model, table=table, tokenized=tokenized, device=device)
    for found in network.generate(phrase, **search):
        print(f"{found.target}\t{found.score:.4f}{marks[found.in_table]}")


@click.command()
@model_argument
@output_option
@click.option(
    "--of",
    type=click.Choice(["source", "target", "phrases"]),
    help="Source words, target words, or the table's most frequent source phrases.  [default: source]",
)
@click.option("--phrases", type=EXISTING, help="A file of source phrases to embed, one on each line.")
@table_option
@tokenized_option
@threads_option
@device_option
def vectors(model: Path, output: Path, of: str | None, phrases: Path | None, **options: Any) -> None:
    """Export word or phrase vectors.

    The output is Parquet if its name ends in .parquet, and word2vec text if not.
    """
    if phrases and of not in (None, "phrases"):
        raise click.UsageError(f"give either --phrases or --of {of}.")

    from phraseloom.formats.tables.inputs import read_phrases
    from phraseloom.neural.api import PhraseModel

    network = PhraseModel(model, **options)
    if phrases or of == "phrases":
        network.phrase_vectors(read_phrases(phrases) if phrases else None).write(output)
    else:
        network.word_vectors("target" if of == "target" else "source").write(output)


@click.command()
@model_argument
@click.argument("text")
@count_option
@side_option
@click.option("--phrases", type=EXISTING, help="A file of source phrases to search, one on each line.")
@table_option
@tokenized_option
@threads_option
@device_option
def neighbours(model: Path, text: str, n: int, side: Any, phrases: Path | None, **options: Any) -> None:
    """Print the words nearest to a word, or the phrases nearest to a source phrase, with their cosines."""
    from phraseloom.formats.tables.inputs import read_phrases
    from phraseloom.neural.api import PhraseModel

    among = read_phrases(phrases) if phrases else None
    for found in PhraseModel(model, **options).neighbours(text, n, side=side, among=among):
        print(f"{found.text}\t{found.cosine:.4f}")


@click.command()
@click.argument("table", type=EXISTING)
@model_argument
@click.option(
    "--mode",
    type=click.Choice(["extend", "replace"]),
    required=True,
    help="Add the generated pairs to the table, or keep only them.",
)
@output_option
@name_option
@settings_option(ProposalSettings)
@threads_option
@device_option
def propose(**arguments: Any) -> None:
    """Extend or replace a rescored table with the pairs that the network generates."""
    from phraseloom.rescoring.propose import propose

    propose(**arguments)


@click.command()
@model_argument
@click.argument("table", type=EXISTING)
@output_option
@name_option
@seed_option
@threads_option
@device_option
def analyse(**arguments: Any) -> None:
    """Write the data of the paper's five analyses as JSON, from a model and the table that it scored."""
    from phraseloom.analysis.paper import analyse

    analyse(**arguments)
