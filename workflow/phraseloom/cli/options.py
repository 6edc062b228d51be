"""Arguments and options that several commands share."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from phraseloom.settings import LARGEST, build
from phraseloom.shards import MEMORY_MB, MOST_MEMORY_MB, Shard

PATH = click.Path(path_type=Path)
EXISTING = click.Path(path_type=Path, exists=True)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def json_object(_context: click.Context, _parameter: click.Parameter, text: str) -> dict[str, Any]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise click.BadParameter("""give a JSON object, such as '{"name": 1}'.""")
    return values


def settings_option(kind: type, flag: str = "--settings") -> Callable[[Any], Any]:
    """An option that takes JSON, and reaches the command as an instance of the settings class `kind`."""
    return click.option(
        flag,
        default="{}",
        metavar="JSON",
        help=f"The configuration's section for {'this stage' if flag == '--settings' else flag[2:]}.",
        callback=lambda context, parameter, text: build(kind, json_object(context, parameter, text)),
    )


output_option = click.option("-o", "--output", required=True, type=PATH, help="Where to write the result.")
memory_option = click.option(
    "--memory",
    "memory_mb",
    type=click.IntRange(500, MOST_MEMORY_MB),
    default=MEMORY_MB,
    show_default=True,
    help="Megabytes to stay within. What does not fit goes to disk, beside the output.",
)
shard_option = click.option(
    "--shard",
    metavar="K-of-N",
    callback=lambda _context, _parameter, text: text and Shard.parse(text),
    help="Do one job's share, for `gather` to join with the others.",
)
seed_option = click.option("--seed", type=click.IntRange(0, LARGEST), default=1, show_default=True)
threads_option = click.option(
    "--threads",
    type=click.IntRange(min=1),
    default=available_cores,
    callback=lambda _context, _parameter, threads: min(threads, available_cores()),
    help="Threads to use, at most one for each core.  [default: every core]",
)
