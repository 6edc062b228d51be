"""The `serve` command."""

from pathlib import Path
from typing import Any

import click

from phraseloom.cli.options import EXISTING, threads_option


@click.command()
@click.argument("systems", metavar="SYSTEM...", nargs=-1, required=True, type=EXISTING)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), default=5000, show_default=True, help="0 for any.")
@click.option(
    "--key",
    "--api-key",
    default="",
    envvar="PHRASELOOM_API_KEY",
    show_envvar=True,
    help="What clients must send as api_key.",
)
@click.option("--glossary", type=EXISTING, multiple=True, help="Terms to follow; once for each system.")
@threads_option
def serve(key: str, glossary: tuple[Path, ...], **arguments: Any) -> None:
    """Translate for Weblate and other LibreTranslate clients, and in a browser.

    Give one SYSTEM for each pair of languages, or the results of a run with `targets`.
    Corrections from the page or from /suggest are learnt.
    """
    from phraseloom.server.run import serve

    serve(key=key.strip(), glossaries=glossary, **arguments)
