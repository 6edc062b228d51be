"""Commands that tune, assemble and evaluate systems."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from phraseloom.decode.settings import DecodeSettings
from phraseloom.shards import WHOLE, Shard
from phraseloom.tune.settings import TuneSettings

if TYPE_CHECKING:
    from phraseloom.systems.store import System

corpus_argument = click.argument("corpus", type=EXISTING)
index_argument = click.argument("index", type=EXISTING)
language_model_argument = click.argument("language_model", type=EXISTING)
search_option = settings_option(DecodeSettings, "--decode")
pretrained_option = click.option("--pretrained", type=EXISTING, help="A folder from `convert-pretrained`.")
advice_option = click.option("--advice", type=EXISTING, help="That model's file from `advise-sets`.")


def _untuned(arguments: dict[str, Any], **fields: Any) -> "System":
    """Takes the system's models and settings out of a command's `arguments`."""
    from phraseloom.systems.store import System

    fields |= {name: arguments.pop(name) for name in ("index", "language_model", "pretrained")}
    return System.of_corpus(arguments["corpus"], settings=arguments.pop("decode"), **fields)


@click.command()
@corpus_argument
@index_argument
@language_model_argument
@output_option
@search_option
@settings_option(TuneSettings)
@pretrained_option
@advice_option
@seed_option
@threads_option
def tune(**arguments: Any) -> None:
    """Tune the decoder's weights on a prepared corpus's dev set."""
    from phraseloom.systems.build import runs

    runs.tune(system=_untuned(arguments), **arguments)


@click.command("decode-sets")
@corpus_argument
@index_argument
@language_model_argument
@click.argument("run", type=EXISTING)
@output_option
@search_option
@click.option("--size", type=click.IntRange(min=1), default=1, help="Translations of each sentence.")
@click.option("--own", type=EXISTING, help="A file from `translate-sets`, whose translations join the lists.")
@pretrained_option
@advice_option
@shard_option
@threads_option
def decode_sets(shard: Shard | None, **arguments: Any) -> None:
    """Decode the dev and test sets into n-best lists."""
    from phraseloom.systems.build import runs

    runs.decode_sets(system=_untuned(arguments), shard=shard or WHOLE, **arguments)


@click.command("translate-sets")
@corpus_argument
@click.argument("model", type=EXISTING)
@output_option
@click.option(
    "--size", type=click.IntRange(min=1), default=DecodeSettings.own_size, help="Width of the beam."
)
@threads_option
def translate_sets(corpus: Path, model: Path, output: Path, size: int, threads: int) -> None:
    """Translate the dev and test sets with an attention model alone."""
    from phraseloom.systems.build.proposals import write_proposals
    from phraseloom.translate.sentence_models import TrainedNetwork

    write_proposals(corpus, TrainedNetwork(model, threads, size), output)


@click.command("score-lists")
@click.argument("paths", metavar="LISTS...", type=EXISTING, nargs=-1, required=True)
@click.option("--name", required=True, help="The feature; wp counts the words unknown to the models.")
@click.option("--model", "models", type=EXISTING, multiple=True, required=True)
@click.option(
    "--pipeline", type=EXISTING, help="The corpus's pipeline.json, if the model is a pretrained one."
)
@advice_option
@output_option
@threads_option
def score_lists(**arguments: Any) -> None:
    """Score n-best lists with a sentence scorer."""
    from phraseloom.systems.build import lists

    lists.score_lists(**arguments)


@click.command()
@corpus_argument
@index_argument
@language_model_argument
@click.option("--table", type=PATH, required=True, help="The Parquet table behind the index.")
@click.option("--run", "runs", type=EXISTING, multiple=True, required=True, help="A tuning run.")
@click.option("--lists", type=EXISTING, multiple=True, required=True, help="Each run's n-best lists.")
@click.option(
    "--rerankers", default="{}", metavar="JSON", callback=json_object, help="Each feature's models."
)
@click.option("--scores", type=EXISTING, multiple=True, help="Each reranker's scores of those lists.")
@click.option("--proposer", type=EXISTING, help="The model whose own translations are in the lists.")
@click.option(
    "--delivered", type=EXISTING, nargs=3, help="A table, index and language model with the held-out pairs."
)
@pretrained_option
@output_option
@search_option
@settings_option(TuneSettings)
@threads_option
def assemble(table: Path, rerankers: dict[str, list[str]], proposer: Path | None, **arguments: Any) -> None:
    """Make a system's folder from its tuning runs."""
    from phraseloom.systems.build import assemble as stage

    models = {name: [Path(path) for path in paths] for name, paths in rerankers.items()}
    stage.assemble(untuned=_untuned(arguments, table=table, rerankers=models, proposer=proposer), **arguments)


@click.command()
@corpus_argument
@click.argument("systems", type=EXISTING, nargs=-1, required=True)
@output_option
def evaluate(corpus: Path, systems: tuple[Path, ...], output: Path) -> None:
    """Score systems with BLEU and chrF, against the first."""
    from phraseloom.evaluate import scores

    scores.evaluate(corpus, systems, output)


@click.command()
@click.argument("system", type=EXISTING)
@output_option
def pack(system: Path, output: Path) -> None:
    """Pack a system, or a moses.ini, into a folder that can be moved.

    It says which of your text the folder holds. A system that was trained on a correction that you have since
    deleted or edited needs a run first.
    """
    from phraseloom.systems import pack as stage

    stage.pack(system, output)


@click.command()
@click.argument("folder", type=EXISTING)
@click.option("--model", "models", type=EXISTING, multiple=True, help="A network to describe.")
@click.option("--analysis", type=EXISTING, help="A file from `analyse`.")
@click.option("--figures", "figure_folder", type=PATH, help="A folder for the figures as SVG files.")
@output_option
def report(**arguments: Any) -> None:
    """Write the page about a results folder."""
    from phraseloom.report import page

    page.report(**arguments)


@click.command()
@click.argument("folder", type=EXISTING)
def overview(folder: Path) -> None:
    """Write the scores and the page for all the languages of a results folder."""
    from phraseloom.report.overview import write_overview

    write_overview(folder)
