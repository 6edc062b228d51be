"""A first configuration for a repository, with every language that it has."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from phraseloom.corpus.apps import APPS, packages
from phraseloom.corpus.holdout import MIN_SOURCES
from phraseloom.corpus.starter import flow, read_section
from phraseloom.documents.jobs import find_inputs
from phraseloom.documents.languages import ProjectFiles, is_real
from phraseloom.documents.opening import open_targets
from phraseloom.documents.targets import Target
from phraseloom.errors import UserError
from phraseloom.files import rewrite, write_text
from phraseloom.formats.base import Request
from phraseloom.formats.document import Edit, TextFile
from phraseloom.formats.review import FINISHED, MISSING
from phraseloom.formats.settings import ReadSettings
from phraseloom.planning.config.read import read_config
from phraseloom.progress import quietly
from phraseloom.text.languages import closeness, english_name, is_language, primary
from phraseloom.text.scripts import normalize

_MOST_LISTED = 20  # of the kinds of file
_TEMPLATE = """\
# Run with: {command}
# Only what differs from the defaults needs to be here. Paths are relative to where you run it.
source: {source}
targets: {targets}

corpus:
  train: {train}
{background}{read}
output: results
preset: cpu  # demo (quick) | cpu | gpu | paper
systems: [baseline]  # adding `best` gives better drafts, for many minutes of training in each language
seed: 1
"""


class _Language(NamedTuple):
    code: str
    states: Counter[str]  # of its entries
    files: list[str]  # each with * for the language
    has_catalogues: bool
    fault: str = ""


def _pattern(target: Target) -> str:
    job = target.job
    path = (
        f"{job.name.before}*{job.name.after}" if job.name.code or job.format.has_one_language else job.source
    )
    if not job.format.is_catalogue and job.name.in_folder:  # a site's pages stand on one line
        path = f"{job.name.before}*/**/*{job.source.suffix}"
    return os.path.relpath(path)


def _languages(folders: Sequence[str], source: str, settings: ReadSettings) -> Iterator[_Language]:
    files = ProjectFiles(find_inputs(folders), source, settings)
    for code in files.languages:
        own, request = files.among(code, files.languages)
        try:
            targets = open_targets(own, None, request)[0]
        except UserError as error:
            if is_language(code):
                yield _Language(code, Counter(), [], False, str(error))
            continue
        if is_real(code, targets):
            states = Counter(finding.state for one in targets for finding in one.findings())
            patterns = list(dict.fromkeys(_pattern(one) for one in targets if one.is_there))
            yield _Language(code, states, patterns, any(one.job.format.is_catalogue for one in targets))


def _reason_to_leave_out(language: _Language, found: Sequence[_Language], source: str) -> str:
    """Drafts in a regional file would hide the texts that it falls back on, which people wrote."""
    if closeness(source, language.code):
        return f"a variety of {source}"
    for other in found:
        is_base = other.code.isalpha() and other is not language and closeness(other.code, language.code)
        if is_base and 2 * language.states[FINISHED] < other.states[FINISHED] and not language.fault:
            return f"a few changes to {other.code}"
    if (
        not language.has_catalogues
        and language.states.total() < 3
        and any(one.has_catalogues for one in found)
    ):
        return "" if language.fault else "only a page or two"
    return ""


def _added_to(output: Path, source: str, targets: Sequence[str]) -> list[str]:
    """Add to an earlier configuration the `targets` that it lacks, and change nothing else."""
    config, file = read_config(output), TextFile(output, Request(source, source))
    known = config.get("targets")
    if not (known and isinstance(known, list) and config.get("source", "en") == source):
        raise UserError("already exists. Name another file with -o, or add --force to replace it.", output)
    if new := [code for code in targets if all(closeness(code, str(other)) < 2 for other in known)]:
        root: Any = yaml.compose(file.text)
        node = next(value for key, value in root.value if key.value == "targets")
        gap = ", " if node.flow_style else "\n" + " " * node.start_mark.column + "- "
        start = node.value[0].start_mark.index
        edit = Edit(start, start, "".join(flow(code) + gap for code in new))
        rewrite(output, file.encoded(file.spliced([edit])))
    return new


def write_project_config(
    folders: tuple[str, ...], source: str, output: Path, settings: ReadSettings, replaces: bool
) -> str:
    """Write a configuration for the languages in `folders`, and return what to tell the user."""
    with quietly():
        found = list(_languages(folders, source, settings))
    left_out = {one.code: reason for one in found if (reason := _reason_to_leave_out(one, found, source))}
    if not (targets := [one.code for one in found if one.code not in left_out]):
        message = f"holds no translation from {source}. Check --source, or name a language with --target."
        raise UserError(message, folders[0])
    wants_apps = primary(source) == "en" and any(one.has_catalogues for one in found)
    outside = {code for code in targets if wants_apps and packages(source, code)}
    command = f"phraseloom run {shlex.quote(str(output))}"
    if output.exists() and not replaces:
        new = _added_to(output, source, targets)
        done = f"Added {', '.join(new)} to {output}." if new else f"{output} has all of these already."
    else:
        text = _TEMPLATE.format(
            command=normalize(command),
            source=flow(source),
            targets=flow(targets),
            train=flow(list(folders) if folders[1:] else folders[0]),
            background=f"  background: {APPS}  # open-source applications' texts, fetched once\n"
            * bool(outside),
            read=read_section(settings),
        )
        write_text(output, text)
        done = f"Wrote {output}."
    patterns = Counter(pattern for one in found for pattern in one.files)
    lines = [f"Found {len(found)} language(s), in:"]
    lines += (f"  {pattern} ({count})" for pattern, count in patterns.most_common(_MOST_LISTED))
    lines += [f"  and {len(patterns) - _MOST_LISTED} more"] * (len(patterns) > _MOST_LISTED)
    lines.append(f"\n{'language':<12}{'':<20}{FINISHED:>9}{MISSING:>9}")
    for code, states, _, has_catalogues, fault in found:
        is_tiny = has_catalogues and states[FINISHED] < MIN_SOURCES and code not in outside
        note = (
            f"left out: {left_out[code]}" if code in left_out else fault or "too little to train on" * is_tiny
        )
        counts = f"{states[FINISHED]:>9,}{states[MISSING]:>9,}"
        lines.append(f"{code:<12}{english_name(primary(code)):<20.19}{counts}  {note}".rstrip())
    lines += [f"\n{APPS} has more text for {len(outside)} of them."] * wants_apps
    return "\n".join([*lines, f"{done} Next: {command}"])
