"""The command line: argument parsing and error messages. Commands import their stage when they run."""

import errno
import gc
import logging
import os
import sys

import click

from phraseloom import __version__
from phraseloom.cli import (
    learn,
    moses,
    neural,
    phrase_based,
    pretrained,
    review,
    run,
    serve,
    systems,
    text,
    translate,
)
from phraseloom.errors import UserError
from phraseloom.planning.snakemake.locks import join_run
from phraseloom.progress import DISPLAY_PIPE, DisplayHandler

# The commands that users run by hand. The others are the workflow's stages.
EVERYDAY = [
    *("init", "run", "translate", "status", "accept", "learn", "serve", "lookup", "glossary", "pack"),
    *("score", "generate", "neighbours", "vectors", "rescore", "prune", "export", "import"),
]


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        stages = sorted(self.commands.keys() - set(EVERYDAY))
        for title, names in ("Commands", EVERYDAY), ("Single stages", stages):
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(80)) for name in names])


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def cli() -> None:
    """From parallel text to a neurally scored phrase table and a translation system."""


for module in (run, text, phrase_based, neural, pretrained, systems, translate, review, learn, serve, moses):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            cli.add_command(command)


def describe(error: OSError) -> str:
    """An operating-system error as cause and remedy."""
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "No space left" in str(error):
        return f"{place}no space left on the disk. Free some and run the same command again."
    remedy = "Check the path." if error.errno == errno.ENOENT else "Check the path and its permissions."
    return f"{place}{error.strerror or error}. {remedy}"


def main() -> None:
    gc.set_threshold(100_000)  # importing Numba or torch makes a million objects, and no garbage
    handler = logging.StreamHandler()
    logger = logging.getLogger("phraseloom")
    logger.addHandler(handler)
    if DISPLAY_PIPE in os.environ:
        logger.addHandler(DisplayHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        join_run()
        cli(prog_name="phraseloom")
    except UserError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except MemoryError:
        sys.exit("error: out of memory. Lower the sizes in the settings, or use a machine with more.")
    except OSError as error:
        sys.exit(f"error: {describe(error)}")
    finally:
        gc.freeze()  # spares a last collection
