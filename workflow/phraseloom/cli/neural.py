"""Commands that train and use the networks."""

from typing import Any

import click

from phraseloom.cli.options import EXISTING, PATH, json_object, output_option, seed_option, threads_option
from phraseloom.neural.settings import DEVICES
from phraseloom.scorers import SCORERS
from phraseloom.settings import build

model_argument = click.argument("model", type=EXISTING)
name_option = click.option(
    "--name", default="rnn", show_default=True, help="The network's column in the table."
)
device_option = click.option(
    "--device", type=click.Choice(DEVICES), default="auto", show_default=True, help="Where the network runs."
)


@click.command()
@click.argument("kind", type=click.Choice(list(SCORERS)))
@click.argument("data", type=EXISTING)
@output_option
@click.option(
    "--settings",
    default="{}",
    metavar="JSON",
    callback=json_object,
    help="KIND's section of the configuration.",
)
@seed_option
@threads_option
@click.option("--checkpoint", type=PATH, help="A folder to save progress in, and to resume from.")
@click.option("--text", type=EXISTING, help="The corpus's text pipeline, to keep with the model.")
def train(kind: str, settings: dict[str, Any], **arguments: Any) -> None:
    """Train a network.

    DATA is a Parquet file of phrase pairs for rnn, and tokenised target text for cslm.
    """
    built = build(SCORERS[kind].settings, settings)

    from phraseloom.neural.training import train

    train(kind, settings=built, **arguments)


@click.command()
@click.argument("table", type=EXISTING)
@model_argument
@output_option
@name_option
@click.option("--column-only", is_flag=True, help="Write only the new column, in the table's row order.")
@threads_option
@device_option
def rescore(**arguments: Any) -> None:
    """Add a network's score to every pair of a phrase table.

    TABLE is Parquet or Moses text. The output is Parquet if its name ends in .parquet, and Moses text if not.
    """
    from phraseloom.neural.rescore import rescore

    rescore(**arguments)
