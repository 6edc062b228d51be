"""A first configuration, written after a look at the user's corpus."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import yaml

from phraseloom.corpus.apps import APPS, count_pairs, packages
from phraseloom.corpus.diagnosis import watch
from phraseloom.corpus.holdout import MIN_SOURCES
from phraseloom.corpus.model_choice import model_to_try
from phraseloom.errors import UserError
from phraseloom.files import write_text
from phraseloom.formats.base import NoPairs, Request, describe_counts
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import NoTranslations, corpus_groups, is_template, prefix_of
from phraseloom.formats.settings import ReadSettings
from phraseloom.text.languages import primary
from phraseloom.text.scripts import normalize

_TEMPLATE = """\
# Run with: {command}
# Only what differs from the defaults needs to be here. Paths are relative to where you run it.
source: {source}
target: {target}

corpus:
  train: {train}  # {count:,} pairs
{background}\
  # dev: data/dev    # for tuning; held out of train when absent
  # test: data/test  # for scoring; likewise
  # monolingual: []  # more text in the target language makes translations more fluent
  tokenized: {tokenized}  # true: split on spaces and change nothing
{read}
output: results
preset: cpu  # demo (quick) | cpu | gpu | paper
systems: [baseline, rnn, best]  # best is the one to use; baseline alone takes a minute or two
{pretrained}\
seed: 1
"""
_PRETRAINED = """\
# For better grammar, fine-tune a pretrained model. Add `pretrained` to `systems`, and uncomment this:
# pretrained: {{model: {model}}}  # {note}
"""


def flow(value: object) -> str:
    """`value` as YAML on one line, quoted where needed: `no` is a language too."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    return yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=1e9
    )[1:-2]


def read_section(settings: ReadSettings) -> str:
    changed = {key: value for key, value in asdict(settings).items() if value != getattr(ReadSettings, key)}
    return f"\nread: {flow(changed)}\n" if changed else ""


def _looks_tokenized(lines: list[str]) -> bool:
    """Whether the text is in lower case with its full stops set apart, as benchmarks are."""
    ended = [line for line in lines if line.endswith(".")]
    apart = sum(line.endswith(" .") for line in ended)
    return apart > max(10, 0.95 * len(ended), 0.5 * len(lines)) and all(
        line == line.lower() for line in lines
    )


def _entries(corpus: tuple[str, ...], source: str, target: str) -> Iterator[str]:
    """The entries, with a prefix in place of a file that holds one language."""
    for entry in corpus:
        prefix = prefix_of(Path(entry), source, target) if Path(entry).is_file() else None
        yield entry if prefix is None else str(prefix)


def _holds_catalogues(train: list[str], source: str, target: str) -> bool:
    """Whether it is an application's strings, which is what `builtin:apps` has more of."""
    try:
        groups = corpus_groups(train, source, target)
    except NoTranslations:
        return True
    return any(one.format.is_catalogue or is_template(one.files[0]) for one in groups)


def write_config(
    corpus: tuple[str, ...], source: str, target: str, output: Path, settings: ReadSettings
) -> str:
    """Write a configuration for `corpus`, and return what to tell the user."""
    train = list(dict.fromkeys(_entries(corpus, source, target)))
    request = Request(source, target, settings)
    wants_apps = primary(source) == "en" and _holds_catalogues(train, source, target)
    outside = count_pairs(packages(source, target)) if wants_apps else 0
    warnings: list[str] = []
    sample: list[tuple[str, str]] = []
    count = 0
    try:
        for unit in watch(read_units(train, request), source, target, warnings):
            if unit.source.strip() and unit.targets[0].strip():
                count += 1
                if len(sample) < 500:
                    sample.append((normalize(unit.source), normalize(unit.targets[0])))
    except NoPairs as error:
        if not outside:
            raise
        warnings.append(
            f"Only the background will be trained on. {error.path}: {error.message.split('. ')[0]}."
        )
    if not (count or outside):
        raise UserError("has no pair with text on both sides. Check the file and read.columns.", train[0])
    if count < MIN_SOURCES and not outside:
        warnings.append(f"{count} pairs are too few to run on: add more, to have at least {MIN_SOURCES}.")
    command = f"phraseloom run {shlex.quote(str(output))}"
    tokenized = not outside and _looks_tokenized([text for pair in sample for text in pair])
    text = _TEMPLATE.format(
        command=normalize(command),
        source=flow(source),
        target=flow(target),
        train=flow(train if len(train) > 1 else train[0]),
        count=count,
        background=f"  background: {APPS}  # {outside:,} pairs of open-source applications, fetched once\n"
        * bool(outside),
        tokenized=flow(tokenized),
        pretrained="" if tokenized else _PRETRAINED.format(**model_to_try(source, target)._asdict()),
        read=read_section(settings),
    )
    write_text(output, text)
    skipped = f" (skipped: {describe_counts(request.skipped)})" if request.skipped else ""
    first = (
        [f"  {code}: {text[:100]}" for code, text in zip((source, target), *sample[:1], strict=True)]
        if sample
        else []
    )
    about_apps = (
        f"{APPS} has {outside:,} more, to learn the language from."
        if outside
        else f"{APPS} has none for {target}."
    )
    report = [
        f"Found {count:,} {'tokenised ' * tokenized}pairs{skipped}.{' The first is:' * bool(first)}",
        *first,
        *([about_apps] if wants_apps else []),
        *(f"warning: {warning}" for warning in warnings),
        f"Wrote {output}. Next: {command}",
    ]
    return "\n".join(report)
