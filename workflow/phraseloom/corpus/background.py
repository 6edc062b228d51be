"""Preparing the background alone, so that what is learnt from it outlasts a change in the user's own text."""

import shutil
from dataclasses import replace

from phraseloom.corpus import holdout
from phraseloom.corpus.account import CleaningReport
from phraseloom.corpus.candidates import source_key
from phraseloom.corpus.cleaning import normalized_pairs
from phraseloom.corpus.folder import DEV, CorpusFolder, Written
from phraseloom.corpus.passes import TUNING_PAIRS, Preparation
from phraseloom.corpus.prepare import Corpus, create, first_pipeline, write_prepared
from phraseloom.corpus.settings import PrepareSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic
from phraseloom.formats.base import describe_counts
from phraseloom.formats.corpora.sources import corpus_files
from phraseloom.progress import log

SPARE = {DEV: TUNING_PAIRS, "test": 400}  # the most pairs that are set aside, for a user with too few


def prepare_background(
    corpus: Corpus,
    source: str,
    target: str,
    output: PathLike,
    settings: PrepareSettings,
    seed: int = 1,
    notices: PathLike | None = None,
) -> None:
    """Write a corpus's folder for the background, which is `corpus.train`. `notices` are its licences.

    A pair is left out if a given set has its source, in any case and whatever its translation.
    """
    if not corpus.train:
        raise UserError("the background has no text. Give it as `train`.")
    with atomic(output, "cleaning", corpus_files(corpus.train, source, target)) as unfinished:
        unfinished.mkdir()
        folder = CorpusFolder(unfinished)
        with create(folder.dropped) as rejects, create(folder.candidates) as candidates:
            pipeline = first_pipeline(corpus, source, target, settings)
            work = Preparation(pipeline, settings, seed, CleaningReport(rejects), candidates, None)
            for name, spec in corpus.given_sets().items():
                work.read_set(name, spec)
            wholes = [Written(one.text, texts[0]) for pairs in work.sets.values() for one, texts in pairs]
            branches = [branch for whole in wholes for branch in normalized_pairs(whole, pipeline)]
            withheld = {source_key(pair.source) for pair in (*wholes, *branches)}
            work = replace(work, account=CleaningReport(rejects), sets={}, withheld=withheld)
            work.clean(corpus.train)
            if not work.hashes:
                dropped = describe_counts(work.account.dropped)
                raise UserError(f"'corpus.background' has no usable pair ({dropped}). Check or remove it.")
            work.choose(holdout.choose(work.hashes, SPARE) or {})
            write_prepared(work, folder)
        if notices:
            shutil.copyfile(notices, folder.notices)
    log.info("The background: %s", work.account.summary())
