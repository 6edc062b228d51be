"""The first stage: from the user's files to clean token text and the dev and test sets.

Pairs pass through a scratch file rather than memory: one pass to read and clean them, one to learn
their case, and one to write them.
"""

import re
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from phraseloom.corpus import holdout
from phraseloom.corpus.account import Account
from phraseloom.corpus.cleaning import judged
from phraseloom.corpus.diagnosis import watch
from phraseloom.corpus.examples import BATCH, write_examples
from phraseloom.corpus.folder import CorpusFolder, EvaluationSet, write_set
from phraseloom.corpus.settings import CleanSettings, TokenizeSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, write_bytes
from phraseloom.formats import describe_counts, read_units
from phraseloom.formats.base import Request
from phraseloom.formats.cells import tsv_line
from phraseloom.formats.settings import ReadSettings
from phraseloom.formats.sources import Spec, corpus_files
from phraseloom.progress import Progress, log
from phraseloom.shards import WHOLE, Shard, dealt_lines
from phraseloom.text.casing import CaseCounts
from phraseloom.text.lines import read_lines
from phraseloom.text.pipeline import TextPipeline

_TRUECASING_PAIRS = 500_000  # case is learnt from an even sample of about this many
_ALSO_EVALUATED = "also in dev or test"


@dataclass(frozen=True)
class Corpus:
    """The configuration's `corpus` section. An absent set is held out of `train`."""

    train: Spec | None = None  # absent when the phrase table is given
    dev: Spec | None = None
    test: Mapping[str, Spec] | Spec | None = None
    tokenized: bool = False

    def given_sets(self) -> dict[str, Spec]:
        tests = self.test if isinstance(self.test, Mapping) else {"test": self.test} if self.test else {}
        for name in tests:
            if name == "dev" or not re.fullmatch(r"[^./\\\0][^/\\\0]*", name):
                raise UserError(f"'{name}' cannot name a test set. Choose another name under corpus.test.")
        return {**({"dev": self.dev} if self.dev else {}), **tests}


@dataclass(frozen=True)
class PrepareSettings:
    read: ReadSettings = field(default_factory=ReadSettings)
    clean: CleanSettings = field(default_factory=CleanSettings)
    tokenize: TokenizeSettings = field(default_factory=TokenizeSettings)


class _Candidate(NamedTuple):
    """A pair that passed the filters, as a line of the scratch file. No field holds a tab."""

    file: str
    line: str
    source: str
    target: str
    source_tokens: str
    target_tokens: str


Segments = list[tuple[str, ...]]  # each a source and its references


def _next_judged(lines: Iterator[str], parts: Sequence[PathLike]) -> Sequence[str]:
    if len(fields := next(lines, "").split("\t")) != 3:
        raise UserError("and the other parts do not hold this corpus's pairs. Make them again.", parts[0])
    return fields


def _normalized(text: str, pipeline: TextPipeline) -> str:
    return pipeline.normalize(text.lstrip("\ufeff"))


def _pipeline(corpus: Corpus, source: str, target: str, settings: PrepareSettings) -> TextPipeline:
    return TextPipeline(source, target, "spaces" if corpus.tokenized else settings.tokenize.tokenizer)


@dataclass
class _Preparation:
    """The state that the passes share."""

    pipeline: TextPipeline
    settings: PrepareSettings
    seed: int
    account: Account
    scratch: IO[str]
    sets: dict[str, Segments] = field(default_factory=dict)
    numbers: "array[int]" = field(default_factory=lambda: array("Q"))  # each candidate's lottery number
    chosen: dict[int, str] = field(default_factory=dict)

    def _segments(self, spec: Spec, skipped: Counter[str]) -> Iterator[tuple[Path, int, list[str]]]:
        source, target = self.pipeline.source, self.pipeline.target
        units = read_units(spec, Request(source, target, self.settings.read, skipped))
        for unit in watch(units, source, target, self.account.warnings):
            yield unit.path, unit.line, [_normalized(t, self.pipeline) for t in (unit.source, *unit.targets)]

    def read_set(self, name: str, spec: Spec) -> None:
        skipped: Counter[str] = Counter()
        found = list(self._segments(spec, skipped))
        segments = [tuple(texts) for _, _, texts in found]
        if not any(source and any(references) for source, *references in segments):
            raise UserError(f"the set '{name}' has no pair with text on both sides. Check it.", found[0][0])
        if skipped:
            self.account.warnings.append(f"The set '{name}' was read without: {describe_counts(skipped)}.")
        # A segment with fewer references repeats its first, which leaves BLEU and chrF as they are.
        size = max(map(len, segments))
        self.sets[name] = [segment + segment[1:2] * (size - len(segment)) for segment in segments]

    def clean(self, spec: Spec, parts: Sequence[PathLike] = ()) -> None:
        """Write to the scratch file the training pairs that pass the filters. `parts` hold their tokens."""
        evaluated = {
            (texts[0], text) for segments in self.sets.values() for texts in segments for text in texts[1:]
        }
        ready, progress = dealt_lines(parts), Progress("Reading", None)
        for path, line, (source, *targets) in self._segments(spec, self.account.skipped):
            progress.advance(note="pairs")
            for target in targets:
                self.account.read += 1
                verdict = (
                    _next_judged(ready, parts)
                    if parts
                    else judged(source, target, self.pipeline, self.settings.clean)
                )
                reason, source_tokens, target_tokens = verdict
                if reason or (source, target) in evaluated:
                    self.account.drop(reason or _ALSO_EVALUATED, path, line, source, target)
                    continue
                file = str(path).replace("\t", " ").replace("\n", " ")
                fields = (file, str(line), source, target, source_tokens, target_tokens)
                self.scratch.write("\t".join(fields) + "\n")
                self.numbers.append(holdout.lottery_number(source, self.seed))

    def _candidates(self) -> Iterator[tuple[int, _Candidate]]:
        self.scratch.seek(0)
        return zip(self.numbers, (_Candidate(*line[:-1].split("\t")) for line in self.scratch), strict=True)

    def hold_out(self, sizes: Mapping[str, int], train: Path) -> None:
        chosen = holdout.choose(self.numbers, sizes) if sizes else {}
        if chosen is None or not self.numbers:
            dropped = f" (dropped: {describe_counts(self.account.dropped)})" if self.account.dropped else ""
            remedy = (
                f"Holding out dev and test needs {holdout.MIN_SOURCES} distinct sources. " if sizes else ""
            )
            raise UserError(
                f"the corpus is too small: {len(self.numbers)} of its {self.account.read} pairs are usable"
                f"{dropped}. {remedy}Add more text, or check the clean settings.",
                train,
            )
        self.chosen = chosen
        self.sets.update({name: [] for name in sizes})

    def learn_case(self) -> None:
        source, target = CaseCounts(), CaseCounts()
        for number, pair in islice(self._candidates(), 0, None, len(self.numbers) // _TRUECASING_PAIRS + 1):
            if number not in self.chosen:
                source.add(pair.source_tokens.split(" "))
                target.add(pair.target_tokens.split(" "))
        casers = (
            source.truecaser(self.pipeline.source, target),
            target.truecaser(self.pipeline.target, source),
        )
        self.pipeline = replace(self.pipeline, truecasers=casers)

    def training_rows(self) -> Iterator[tuple[str, str, str, str]]:
        """The pairs to train on, as text and as truecased tokens. The chosen ones go to their sets."""
        waiting, progress = dict(self.chosen), Progress("Writing", len(self.numbers))
        for number, pair in self._candidates():
            progress.advance()
            if number in waiting:
                name = waiting.pop(number)
                self.sets[name].append((pair.source, pair.target))
                self.account.held_out[name] = len(self.sets[name])
            elif number in self.chosen:
                self.account.drop(_ALSO_EVALUATED, *pair[:4])
            else:
                self.account.kept += 1
                tokens = (
                    self._recase(pair.source_tokens, "source"),
                    self._recase(pair.target_tokens, "target"),
                )
                yield pair.source, pair.target, *tokens

    def _recase(self, tokens: str, side: str) -> str:
        return (
            " ".join(self.pipeline.truecase(tokens.split(" "), side)) if self.pipeline.truecasers else tokens
        )


def _create(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="replace", newline="\n")


def _write_training(folder: CorpusFolder, rows: Iterator[tuple[str, str, str, str]]) -> None:
    with _create(folder.source) as source, _create(folder.target) as target:

        def batches() -> Iterator[list[tuple[str, str, str, str]]]:
            while batch := list(islice(rows, BATCH)):
                source.writelines(row[2] + "\n" for row in batch)
                target.writelines(row[3] + "\n" for row in batch)
                yield batch

        write_examples(folder.examples, batches())


def _encoded_set(segments: Segments, pipeline: TextPipeline) -> EvaluationSet:
    def encoded(lines: Sequence[str], side: str) -> list[str]:
        return [" ".join(pipeline.encode(line, side)) for line in lines]

    source, *references = map(list, zip(*segments, strict=True))
    tokens = [encoded(lines, "target") for lines in references]
    return EvaluationSet(source, encoded(source, "source"), references, tokens)


def prepare(
    corpus: Corpus,
    source: str,
    target: str,
    output: PathLike,
    settings: PrepareSettings,
    seed: int = 1,
    parts: Sequence[PathLike] = (),
) -> None:
    """Write the folder `output`: token text, sets, pipeline, examples and the account of cleaning.

    `parts` are the files of `tokenize_shard`, if that has done the tokenising.
    """
    if not (corpus.train or (corpus.dev and corpus.test)):
        raise UserError("the corpus has no training text. Give `train`, or else both `dev` and `test`.")
    given = corpus.given_sets()
    sizes = {} if corpus.dev else {"dev": settings.clean.dev_size}
    sizes |= {} if corpus.test else {"test": settings.clean.test_size}
    pipeline = _pipeline(corpus, source, target, settings)
    specs = filter(None, [corpus.train, *given.values()])
    inputs = [path for spec in specs for path in corpus_files(spec, source, target)]
    with atomic(output, "cleaning", [*inputs, *parts]) as unfinished:
        unfinished.mkdir()
        folder = CorpusFolder(unfinished)
        with (
            _create(folder.dropped) as rejects,
            tempfile.TemporaryFile(
                "w+", encoding="utf-8", errors="replace", newline="\n", dir=unfinished
            ) as scratch,
        ):
            rejects.write(tsv_line(("reason", "file", "line", "source", "target")))
            work = _Preparation(pipeline, settings, seed, Account(rejects), scratch)
            for name, spec in given.items():
                work.read_set(name, spec)
            if corpus.train:
                work.clean(corpus.train, parts)
            for warning in work.account.warnings:
                log.warning("warning: %s", warning)
            if corpus.train:
                work.hold_out(sizes, corpus_files(corpus.train, source, target)[0])
            if settings.tokenize.truecase and not corpus.tokenized:
                work.learn_case()
            _write_training(folder, work.training_rows())
        for name, segments in work.sets.items():
            write_set(unfinished, name, _encoded_set(segments, work.pipeline))
        work.pipeline.save(folder.pipeline)
        work.account.save(folder.cleaning)
    log.info("%s", work.account.summary())


def tokenize_shard(
    corpus: Corpus, source: str, target: str, output: PathLike, settings: PrepareSettings, shard: Shard
) -> None:
    """Tokenise and judge the training pairs that are dealt to `shard`: a line for each."""
    pipeline = _pipeline(corpus, source, target, settings)
    units = (
        read_units(corpus.train, Request(source, target, settings.read, Counter())) if corpus.train else ()
    )
    pairs = ((unit.source, text) for unit in units for text in unit.targets)
    with atomic(output) as scratch, _create(scratch) as stream:
        for pair in islice(pairs, shard.number, None, shard.of):
            texts = [_normalized(text, pipeline) for text in pair]
            stream.write("\t".join(judged(texts[0], texts[1], pipeline, settings.clean)) + "\n")


def tokenize_files(
    pipeline: TextPipeline,
    files: Iterable[PathLike],
    side: str,
    output: PathLike,
    encoding: str | None = None,
    shard: Shard | None = None,
) -> None:
    """Write text in one language as token text, without its empty lines; or a shard's lines, with them."""
    progress, (first, step) = Progress("Tokenising", None), shard or WHOLE
    lines = (line for file in files for line in read_lines(file, encoding))
    with write_bytes(output) as stream:
        for line in islice(lines, first, None, step):
            progress.advance(note="lines")
            if (tokens := pipeline.encode(line, side)) or shard:
                stream.write((" ".join(tokens) + "\n").encode())
