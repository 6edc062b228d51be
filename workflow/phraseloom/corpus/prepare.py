"""The first stage: from the user's files to clean token text and the dev and test sets."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from phraseloom.corpus.account import CleaningReport
from phraseloom.corpus.cleaning import judged, normalized_pairs, written_pairs
from phraseloom.corpus.examples import BATCH, write_examples
from phraseloom.corpus.folder import CorpusFolder, EvaluationSet, write_borrowed, write_set
from phraseloom.corpus.memory import write_memory
from phraseloom.corpus.passes import Preparation, Segments
from phraseloom.corpus.settings import PrepareSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic, write_bytes
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import NEW_LANGUAGE, Spec, corpus_files, corpus_groups
from phraseloom.progress import Progress, log
from phraseloom.shards import WHOLE, Shard
from phraseloom.text.lines import read_lines
from phraseloom.text.markup.style import Style
from phraseloom.text.pipeline import TextPipeline


@dataclass(frozen=True)
class Corpus:
    """The configuration's `corpus` section. An absent set is held out of `train`."""

    train: Spec | None = None  # may be absent if there is a background, or a given phrase table
    dev: Spec | None = None
    test: Mapping[str, Spec] | Spec | None = None
    tokenized: bool = False
    corrections: str | None = None  # a file from `learn`: more pairs to train on, which are never held out
    background: str | None = None  # a folder from `prepare_background`

    def given_sets(self) -> dict[str, Spec]:
        tests = self.test if isinstance(self.test, Mapping) else {"test": self.test} if self.test else {}
        for name in tests:
            if name == "dev" or not re.fullmatch(r"[^./\\\0][^/\\\0]*", name):
                raise UserError(f"'{name}' cannot name a test set. Choose another name under corpus.test.")
        return {**({"dev": self.dev} if self.dev else {}), **tests}


def first_pipeline(corpus: Corpus, source: str, target: str, settings: PrepareSettings) -> TextPipeline:
    """The pipeline before it has learnt the corpus's case and style."""
    if corpus.tokenized:
        return TextPipeline.pretokenized(source, target)
    tokenizer, protect = settings.tokenize.tokenizer, settings.tokenize.protect
    return TextPipeline(
        source, target, tokenizer, style=Style(), protect=protect, whole_words=True, reads_counts=True
    )


def create(path: Path) -> IO[str]:
    return path.open("w+", encoding="utf-8", errors="replace", newline="\n")


def _scratch_file(folder: Path) -> IO[str]:
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n", dir=folder)


def _write_training(folder: CorpusFolder, rows: Iterator[tuple[str, str, str, str]]) -> None:
    with create(folder.source) as source, create(folder.target) as target:

        def batches() -> Iterator[list[tuple[str, str, str, str]]]:
            while batch := list(islice(rows, BATCH)):
                source.writelines(row[2] + "\n" for row in batch)
                target.writelines(row[3] + "\n" for row in batch)
                yield batch

        write_examples(folder.examples, batches())


def _encoded_set(segments: Segments, pipeline: TextPipeline) -> EvaluationSet:
    sources, targets = zip(*segments, strict=True)
    texts, contexts, forms = map(list, zip(*sources, strict=True))
    references = list(map(list, zip(*targets, strict=True)))

    def encoded(lines: Sequence[str], side: str) -> list[str]:
        parsed = (pipeline.parse(line, side, form) for line, form in zip(lines, forms, strict=True))
        return [" ".join(pipeline.truecase(one.tokens, side)) for one in parsed]

    tokens = [encoded(lines, "target") for lines in references]
    return EvaluationSet(texts, encoded(texts, "source"), references, tokens, contexts, forms)


def write_prepared(work: Preparation, folder: CorpusFolder) -> None:
    """Learn the style and the case of the pairs that `work` has cleaned, and write them and the sets."""
    for warning in work.account.warnings:
        log.warning("warning: %s", warning)
    if not work.pipeline.tokenized:
        work.learn_style()
        work.learn_negation()
        if work.settings.tokenize.truecase:
            work.learn_case()
    _write_training(folder, work.training_rows())
    (held_out := CorpusFolder(folder.held_out)).path.mkdir()
    for side, path in enumerate((held_out.source, held_out.target)):
        with create(path) as stream:
            stream.writelines(f"{pair[side]}\n" for pair in work.held_out)
    for name, segments in work.sets.items():
        write_set(folder.path, name, _encoded_set(segments, work.pipeline))
    if borrowed := work.borrowed():
        write_borrowed(folder.path, _encoded_set(borrowed, work.pipeline))
    work.pipeline.save(folder.pipeline)
    work.account.save(folder.cleaning)


def _read_own(work: Preparation, train: Spec, parts: Sequence[PathLike]) -> None:
    groups = corpus_groups(train, work.pipeline.source, work.pipeline.target)
    kinds = [group.format.is_catalogue for group in groups]
    work.account.catalogues = all(kinds)
    try:
        work.clean(train, parts)
    except NoPairs as error:
        if work.account.read:
            raise
        if not work.background:
            if any(kinds):
                raise NoPairs(f"{error.message} {NEW_LANGUAGE}", error.path) from None
            raise
        work.account.warnings.append(f"The background is all that is trained on. {error}")


def prepare(
    corpus: Corpus,
    source: str,
    target: str,
    output: PathLike,
    settings: PrepareSettings,
    seed: int = 1,
    parts: Sequence[PathLike] = (),
) -> None:
    """Write the folder `output`: token text, sets, pipeline, examples and the report of cleaning.

    `parts` are the files of `tokenize_shard`, if that has done the tokenising.
    """
    background = Path(corpus.background) if corpus.background else None
    if not (corpus.train or background or (corpus.dev and corpus.test)):
        raise UserError("the corpus has no training text. Give `train`, or else both `dev` and `test`.")
    given = corpus.given_sets()
    sizes = {} if corpus.dev else {"dev": settings.clean.dev_size}
    sizes |= {} if corpus.test else {"test": settings.clean.test_size}
    pipeline = first_pipeline(corpus, source, target, settings)
    remembers = bool(settings.memory and (corpus.train or background) and not corpus.tokenized)
    specs = filter(None, [corpus.train, *given.values()])
    inputs = [path for spec in specs for path in corpus_files(spec, source, target)]
    with atomic(output, "cleaning", [*inputs, *parts, *filter(None, [background])]) as unfinished:
        unfinished.mkdir()
        folder = CorpusFolder(unfinished)
        with (
            create(folder.dropped) as rejects,
            _scratch_file(unfinished) as scratch,
            _scratch_file(unfinished) as written,
        ):
            account = CleaningReport(rejects, background=bool(background))
            work = Preparation(
                pipeline, settings, seed, account, scratch, written if remembers else None, background
            )
            for name, spec in given.items():
                work.read_set(name, spec)
            if corpus.train:
                _read_own(work, corpus.train, parts)
            if corpus.train or background:
                work.hold_out(sizes, inputs[0] if corpus.train else None)
            if corpus.corrections:
                work.add_corrections(Path(corpus.corrections))
            if remembers:
                write_memory(work.memory_pairs(), folder.memory)
            write_prepared(work, folder)
        if background and (notices := CorpusFolder(background).notices).is_file():
            shutil.copyfile(notices, folder.notices)
    log.info("%s", account.summary())


def tokenize_shard(
    corpus: Corpus, source: str, target: str, output: PathLike, settings: PrepareSettings, shard: Shard
) -> None:
    """Tokenise and judge the training pairs that are dealt to `shard`: a line for each."""
    pipeline = first_pipeline(corpus, source, target, settings)
    units = read_units(corpus.train, Request(source, target, settings.read)) if corpus.train else ()
    pairs = (
        pair for unit in units for whole in written_pairs(unit) for pair in normalized_pairs(whole, pipeline)
    )
    with atomic(output) as scratch, create(scratch) as stream:
        for pair in islice(pairs, shard.number, None, shard.of):
            stream.write("\t".join(judged(pair, pipeline, settings.clean)) + "\n")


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
