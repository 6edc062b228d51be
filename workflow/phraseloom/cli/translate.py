"""The `translate` command."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phraseloom.cli.options import EXISTING, PATH, json_object, threads_option

if TYPE_CHECKING:
    from phraseloom.systems.translator import Translation


def _explanation(translation: "Translation") -> str:
    lines = []
    for phrase in translation.phrases:
        scores = "  ".join(f"{name} {value:.2f}" for name, value in phrase.scores.items())
        pair = f"{phrase.source} → {phrase.target}"
        span = f"{phrase.start}-{phrase.end - 1}" if phrase.source else ""
        lines.append(f"  {span:>7}  {pair:<44}  {scores or phrase.origin}")
    return "\n".join([*lines, f"  model score {translation.score:.3f}"])


def _as_json(translation: "Translation") -> str:
    names = ("text", "origin", "match", "confidence", "flags")
    line = json.dumps({name: getattr(translation, name) for name in names}, ensure_ascii=False)
    return line.translate(
        {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    )  # some tools' line ends


@click.command()
@click.argument("system", type=EXISTING)
@threads_option
@click.option("--nbest", type=click.IntRange(min=1), help="How many distinct translations to list.")
@click.option("--nbest-file", type=PATH, help="Where to list them, in Moses's format.")
@click.option("--explain", is_flag=True, help="Show the phrases used and their log scores, on stderr.")
@click.option("--glossary", type=EXISTING, help="Terms and their translations, which override the table.")
@click.option("--settings", default="{}", metavar="JSON", callback=json_object, help="Changes to `decode`.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print each line with its origin, confidence and flags."
)
def translate(
    system: Path,
    threads: int,
    nbest: int | None,
    nbest_file: Path | None,
    explain: bool,
    glossary: Path | None,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """Translate standard input, a line for a line.

    SYSTEM is a system's folder, such as results/systems/rnn, or a moses.ini.
    """
    if (nbest is None) != (nbest_file is None):
        raise click.UsageError("--nbest and --nbest-file go together.")
    from phraseloom.files import write_bytes
    from phraseloom.moses.nbest import Entry, format_entry
    from phraseloom.systems.translator import Translator
    from phraseloom.text.stream import arriving_lines

    translator = Translator(system, threads, glossary, settings)
    layout, aliases, done = translator.system.layout, translator.system.aliases, 0
    with write_bytes(nbest_file) if nbest_file else nullcontext() as listing:
        for lines in arriving_lines(sys.stdin.buffer):  # type: ignore[arg-type]
            for translations in translator.nbest(lines, nbest or 1, explain):
                print(_as_json(translations[0]) if as_json else translations[0].text, flush=explain)
                if explain:
                    click.echo(_explanation(translations[0]), err=True)
                if listing:
                    entries = (
                        Entry(done, " ".join(t.tokens), layout.named(t.features), t.score)
                        for t in translations
                    )
                    listing.write("".join(format_entry(entry, aliases) for entry in entries).encode())
                done += 1
            sys.stdout.flush()
