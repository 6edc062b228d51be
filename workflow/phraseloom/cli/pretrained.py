"""Commands that fetch, fine-tune, convert and run a pretrained model."""

from pathlib import Path
from typing import Any

import click

from phraseloom.cli.options import EXISTING, PATH, output_option, seed_option, settings_option, threads_option
from phraseloom.pretrained.settings import PretrainedSettings

model_argument = click.argument("model", type=EXISTING)


@click.command("fetch-pretrained")
@click.argument("source")
@click.argument("target")
@settings_option(PretrainedSettings)
@output_option
def fetch_pretrained(**arguments: Any) -> None:
    """Copy a Hugging Face model that translates the language SOURCE into TARGET."""
    from phraseloom.pretrained.fetch import fetch

    fetch(**arguments)


@click.command("fine-tune")
@model_argument
@click.argument("corpus", type=EXISTING)
@click.option("--text", type=EXISTING, help="A folder from `select`, in place of the corpus's training text.")
@click.option("--checkpoint", type=PATH, required=True, help="A folder to resume from, or to go on from.")
@settings_option(PretrainedSettings)
@seed_option
@threads_option
@output_option
def fine_tune(**arguments: Any) -> None:
    """Train a fetched MODEL further on a prepared CORPUS."""
    from phraseloom.pretrained import fine_tune as stage

    stage.fine_tune(**arguments)


@click.command("convert-pretrained")
@model_argument
@settings_option(PretrainedSettings)
@output_option
def convert_pretrained(model: Path, settings: PretrainedSettings, output: Path) -> None:
    """Convert a fetched or fine-tuned MODEL for CTranslate2."""
    from phraseloom.pretrained.folder import TO_BUILD, require

    require(TO_BUILD)
    from phraseloom.pretrained.convert import convert

    convert(model, output, settings.translations)


@click.command("advise-sets")
@click.argument("corpus", type=EXISTING)
@model_argument
@output_option
@threads_option
def advise_sets(corpus: Path, model: Path, output: Path, threads: int) -> None:
    """Translate the dev and test sets with a converted MODEL alone."""
    from phraseloom.corpus.folder import CorpusFolder
    from phraseloom.systems.build.proposals import write_drafts
    from phraseloom.text.pipeline import TextPipeline
    from phraseloom.translate.pretrained import Pretrained

    write_drafts(corpus, Pretrained(model, TextPipeline.load(CorpusFolder(corpus).pipeline), threads), output)
