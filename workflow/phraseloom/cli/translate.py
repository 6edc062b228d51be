"""The `translate` command."""

import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phraseloom.cli.options import EXISTING, PATH, json_object, settings_option, threads_option
from phraseloom.errors import UserError
from phraseloom.formats.settings import SYNTAXES, ReadSettings
from phraseloom.formats.tables.cells import json_line
from phraseloom.progress import log
from phraseloom.results import ResultsFolder

if TYPE_CHECKING:
    from phraseloom.translator import Translation, Translator

_CATALOGUE_SYNTAX = re.compile(
    r'\s*(msg(id|str|ctxt) +"|<\?xml |<(xliff|trans-unit|TS|resources|tmx)\b|<!DOCTYPE |"[^"]+": *"[^"]*",$)',
    re.IGNORECASE,
)
_BREAK = re.compile(r"[ \t]*+([\n\v\f\r\x1c-\x1e\x85\u2028\u2029]+)[ \t]*")


def _explanation(translation: "Translation") -> str:
    lines = []
    for phrase in translation.phrases:
        scores = "  ".join(f"{name} {value:.2f}" for name, value in phrase.scores.items())
        pair = f"{phrase.source} → {phrase.target}"
        span = f"{phrase.start}-{phrase.end - 1}" if phrase.source else ""
        lines.append(f"  {span:>7}  {pair:<44}  {scores or phrase.origin}")
    return "\n".join([*lines, f"  model score {translation.score:.3f}"])


def _as_json(text: str, translation: "Translation") -> str:
    facts = {name: getattr(translation, name) for name in ("origin", "match", "confidence", "flags")}
    return json_line({"text": text, **facts})


def _on_one_line(text: str, source: str) -> str:
    """A stored translation may hold line breaks. Only a kind that the source's line holds too can stay."""
    return _BREAK.sub(lambda found: found[1] if found[1] in source else " ", text)


def _hint_at_files(lines: Sequence[str]) -> bool:
    found = any(map(_CATALOGUE_SYNTAX.match, lines))
    if found:
        log.warning(
            "hint: the input looks like a catalogue, and its syntax is being translated as text. "
            "To fill in the file, name it: phraseloom translate SYSTEM FILE -o OUT"
        )
    return found


def _translate_input(
    translator: "Translator",
    nbest: int,
    nbest_file: Path | None,
    explain: bool,
    as_json: bool,
    min_confidence: float | None,
    encoding: str | None,
) -> None:
    from phraseloom.documents.confidence import is_unsure
    from phraseloom.files import write_bytes
    from phraseloom.moses.nbest import NBestEntry, format_entry
    from phraseloom.text.lines import arriving_lines

    layout, aliases = translator.engine.layout, translator.engine.aliases
    done, unsure, hinted = 0, 0, False
    with write_bytes(nbest_file) if nbest_file else nullcontext() as listing:
        for lines in arriving_lines(sys.stdin.buffer, encoding):  # type: ignore[arg-type]
            hinted = hinted or _hint_at_files(lines)
            for line, translations in zip(lines, translator.nbest(lines, nbest, explain), strict=True):
                best, text = translations[0], translations[0].text
                if text.strip() and is_unsure(best.confidence, min_confidence):
                    text, unsure = "", unsure + 1
                answer = _as_json(text, best) if as_json else _on_one_line(text, line) + "\n"
                print(answer, end="", flush=explain)
                if explain:
                    click.echo(_explanation(best), err=True)
                if listing:
                    entries = (
                        NBestEntry(
                            done, _BREAK.sub(" ", " ".join(t.tokens)), layout.named(t.features), t.score
                        )
                        for t in translations
                    )
                    listing.write("".join(format_entry(entry, aliases) for entry in entries).encode())
                done += 1
            sys.stdout.flush()
    if min_confidence is not None:
        log.info("Left %s of %s lines empty for low confidence.", f"{unsure:,}", f"{done:,}")


@click.command()
@click.argument("system", type=EXISTING)
@click.argument("paths", metavar="[FILE_OR_FOLDER]...", nargs=-1, type=EXISTING)
@click.option("-o", "--output", type=click.Path(), help="The folder for the translated files, or one file.")
@click.option("--in-place", is_flag=True, help="Fill in the files where they are.")
@click.option("--overwrite", is_flag=True, help="Also replace the translations that the files have.")
@click.option("--dry-run", is_flag=True, help="List what would be written, and write nothing.")
@click.option("--source", metavar="CODE", help="The files' source language, if not the system's code.")
@click.option("--target", metavar="CODE", help="The files' target language, such as pt_BR for pt.")
@click.option("--syntax", type=click.Choice(SYNTAXES), help="The message syntax, if a file does not show it.")
@settings_option(ReadSettings, "--read")
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="Leave empty what is less sure.")
@click.option("--glossary", type=EXISTING, help="Terms and their translations, which override the table.")
@click.option("--settings", default="{}", metavar="JSON", callback=json_object, help="Changes to `decode`.")
@threads_option
@click.option("--json", "as_json", is_flag=True, help="Print each line with its confidence and flags.")
@click.option("--nbest", type=click.IntRange(min=1), help="How many distinct translations to list.")
@click.option("--nbest-file", type=PATH, help="Where to list them, in Moses's format.")
@click.option("--explain", is_flag=True, help="Show the phrases used and their log scores, on stderr.")
def translate(
    system: Path,
    paths: tuple[Path, ...],
    output: str | None,
    read: ReadSettings,
    min_confidence: float | None,
    glossary: Path | None,
    settings: dict[str, Any],
    threads: int,
    as_json: bool,
    nbest: int | None,
    nbest_file: Path | None,
    explain: bool,
    **for_files: Any,
) -> None:
    """Translate catalogues and documents, or standard input a line for a line.

    SYSTEM is a results folder, a system's folder such as results/systems/rnn, or a moses.ini.
    In each file, only the empty entries are filled, and they are marked for review.
    The results of a run with `targets` fill in every language, or only that of --target.
    """
    if (nbest is None) != (nbest_file is None):
        raise click.UsageError("--nbest and --nbest-file go together.")
    if paths and (as_json or nbest or explain):
        raise click.UsageError("--json, --nbest and --explain are for standard input, not for files.")
    if paths and (output is None) != for_files["in_place"]:
        raise click.UsageError("say where the translations go: give either -o OUT or --in-place.")
    target = for_files.pop("target")
    has_languages = ResultsFolder(system).languages() is not None
    if not paths and (output is not None or any(for_files.values()) or (target and not has_languages)):
        raise click.UsageError(
            "-o, --in-place, --overwrite, --dry-run, --syntax, --source and --target need files."
        )
    if has_languages and glossary and not target:
        raise click.UsageError("a glossary is for one language. Choose that with --target.")
    from phraseloom.systems.find import language_folder
    from phraseloom.translator import Translator

    load = partial(Translator, threads=threads, glossary=glossary, settings=settings)
    if not paths:
        translator = load(language_folder(system, target))
        _translate_input(translator, nbest or 1, nbest_file, explain, as_json, min_confidence, read.encoding)
        return
    from phraseloom.documents.translate import translate_files

    for_files |= {"target": target, "min_confidence": min_confidence, "settings": read, "load": load}
    summary = translate_files(system, paths, output, **for_files)
    log.info("%s", summary)
    if failed := [code for code, obstacle in summary.obstacles.items() if obstacle.is_failure]:
        raise UserError(f"{', '.join(failed)} failed, for the reason above. Any other language is filled.")
