"""The command line: argument parsing and error messages. Commands import their stage when they run."""

import errno
import logging
import os
import sys

import click

from phraseloom.cli import models, neural, text
from phraseloom.errors import UserError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="phraseloom")
def cli() -> None:
    """From parallel text to a neurally scored phrase table and a translation system."""


for module in (text, models, neural):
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
    handler = logging.StreamHandler()
    logger = logging.getLogger("phraseloom")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli(prog_name="phraseloom")
    except UserError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"error: {describe(error)}")
