"""Putting the user's own text and the background together, as the text that a table is learnt from."""

import shutil
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice

from phraseloom.corpus.candidates import background_pairs, evaluated_keys, source_key
from phraseloom.corpus.folder import DEV, CorpusFolder, PooledFolder, read_set
from phraseloom.files import PathLike, atomic, write_record
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.selection import select
from phraseloom.lm.settings import SelectSettings
from phraseloom.progress import log
from phraseloom.text.lines import read_lines
from phraseloom.text.pipeline import TextPipeline

KIND, FORMAT_VERSION = "pooled text", 1
DOMAIN_LINES = 20_000  # of the user's, that the background is compared with

Pairs = Iterable[tuple[str, str]]


def _read(folders: Sequence[CorpusFolder]) -> Iterator[tuple[str, str]]:
    return chain(*(zip(read_lines(one.source), read_lines(one.target), strict=True) for one in folders))


def _write(folder: CorpusFolder, pairs: Pairs) -> int:
    folder.path.mkdir(parents=True, exist_ok=True)
    count = 0
    with folder.source.open("wb") as sources, folder.target.open("wb") as targets:
        for source, target in pairs:
            sources.write(f"{source}\n".encode())
            targets.write(f"{target}\n".encode())
            count += 1
    return count


def _background(background: PathLike, corpus: PathLike, evaluated: Container[str]) -> Pairs:
    """In the corpus's case, and without the sources that are `evaluated`."""
    pipeline = TextPipeline.load(CorpusFolder(corpus).pipeline)
    for pair in background_pairs(background):
        if source_key(pair.source) not in evaluated:
            yield pipeline.truecase_pair(pair.source_tokens, pair.target_tokens)


def _keep_closest(folder: PooledFolder, corpus: PathLike, share: float, seed: int) -> None:
    """Cut the background down to the pairs that are most like the user's, dev included."""
    dev = read_set(corpus, DEV)
    pairs = chain(zip(dev.source_tokens, dev.reference_tokens[0], strict=True), _read([folder.own]))
    domains = [Text.from_lines(side) for side in zip(*islice(pairs, DOMAIN_LINES), strict=True)]
    files = [folder.background.source, folder.background.target]
    select(files, domains, files, SelectSettings("bilingual", share), seed)


def pool(
    corpus: PathLike,
    own: PathLike,
    output: PathLike,
    background: PathLike | None = None,
    most: int = SelectSettings.background_pairs,
    seed: int = 1,
    held_out: bool = False,
) -> None:
    """Write the training text of the folder `own`, and then at `most` so many pairs of a `background`.

    With `held_out`, both have the pairs back that the corpus took from them to tune and to test on.
    """
    folders = [own, CorpusFolder(corpus).held_out] if held_out else [own]
    evaluated = () if held_out else evaluated_keys(corpus)
    with atomic(output, KIND, [corpus, own, *filter(None, [background])]) as unfinished:
        folder = PooledFolder(unfinished)
        ours = _write(folder.own, _read(list(map(CorpusFolder, folders))))
        theirs = _write(folder.background, _background(background, corpus, evaluated) if background else ())
        if theirs > most:
            _keep_closest(folder, corpus, most / theirs, seed)
        theirs = _write(folder, _read([folder.own, folder.background])) - ours
        shutil.copyfile(CorpusFolder(corpus).pipeline, folder.pipeline)
        write_record(folder.path / "pooled.json", KIND, FORMAT_VERSION, {"own": ours, "background": theirs})
    log.info("The text has %s pairs of your own, and %s of the background.", f"{ours:,}", f"{theirs:,}")
