"""Compiling every kernel ahead of use, by building and tuning a system of a few sentences."""

import os
import time

import numpy as np

from phraseloom.align.block import align_text
from phraseloom.align.settings import AlignSettings
from phraseloom.decode.decoder import Decoder
from phraseloom.decode.indexing import build_index
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.arpa_writer import write_arpa
from phraseloom.lm.estimate import estimate
from phraseloom.lm.model import LanguageModel
from phraseloom.phrases.extract import phrase_table
from phraseloom.progress import log, quietly
from phraseloom.tune.bleu import References
from phraseloom.tune.loop import OPTIMIZERS, tune_decoder
from phraseloom.tune.settings import TuneSettings


def warm_up() -> None:
    started = time.monotonic()
    random = np.random.default_rng(0)
    lines = [" ".join(map(str, random.zipf(1.5, 8))) for _ in range(200)]
    source, target = Text.from_lines(lines), Text.from_lines(f"{line} ." for line in lines)
    align_text(source, target, AlignSettings(model="fast_align"))
    links = align_text(source, target, AlignSettings())
    with quietly():  # what the stages say about this text would only confuse
        ngrams = estimate(target, 3)
        write_arpa(ngrams, target.vocabulary, os.devnull)
        model = LanguageModel.from_ngrams(ngrams, target.vocabulary)
        decoder = Decoder(build_index(phrase_table(source, target, links, 3)), model)
        for optimizer in OPTIMIZERS:
            settings = TuneSettings(optimizer, rounds=1, nbest=5)
            tune_decoder(decoder, [source.take(np.arange(20))], References([lines[20:40]]), 1, settings)
    log.info("The kernels are ready, after %.0f s.", time.monotonic() - started)
