"""The decoder: sentences of tokens and weights in, n-best lists out."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from phraseloom.arrays import Floats, Ints, Records, offsets_of
from phraseloom.decode.batch import Batch, Forced, gather
from phraseloom.decode.chart import NO_ZONES, NONE, Options, Rules, Sentence
from phraseloom.decode.faithfulness import Faithfulness
from phraseloom.decode.features import DISTORTION_AT, LM_AT, Layout, normalised
from phraseloom.decode.index import PhraseIndex
from phraseloom.decode.lattice import Lattice, make_lattice
from phraseloom.decode.nbest import OUT_OF_ROOM, STEP, Derivations, best_derivations, make_trail
from phraseloom.decode.options import choose_options
from phraseloom.decode.protection import Protection
from phraseloom.decode.search import search
from phraseloom.decode.settings import DecodeSettings
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import thread_map
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.query import Automaton
from phraseloom.progress import Progress

SENTENCES_PER_TASK = 16


@dataclass(frozen=True)
class NBest:
    """The distinct translations of each sentence of a batch, best first."""

    batch: Batch
    lists: Ints  # sentence `n` has translations lists[n]:lists[n + 1]
    features: Floats  # [translation, feature]
    steps: Records  # the phrases of all translations; `option` numbers the batch's choices
    step_offsets: Ints

    @cached_property
    def text(self) -> Text:
        phrases = self.batch.targets.take(self.steps["option"])
        return Text(phrases.vocabulary, phrases.words, phrases.offsets[self.step_offsets])


class _SentenceSearch(threading.local):
    """Searches sentences one after another, in memory that each thread keeps for itself."""

    def __init__(self, model: Automaton, rules: Rules) -> None:
        self.model, self.rules = model, rules
        self.lattice: Lattice | None = None
        self.room = 0, 0
        self.trail, self.searches = make_trail(1 << 12), 0

    def __call__(self, sentence: Sentence, options: Options, size: int) -> Derivations:
        words, longest = sentence.spans.shape
        if self.lattice is None or words > self.room[0] or longest > self.room[1]:
            self.room = max(2 * words, 32), longest
            self.lattice = make_lattice(*self.room, self.rules)
        best = search(self.lattice, sentence, options, self.model, self.rules)
        if best == NONE:
            best = search(self.lattice, sentence._replace(zones=NO_ZONES), options, self.model, self.rules)
        features = np.empty((size, options.features.shape[1]))
        out = Derivations(np.empty(size * words, STEP), np.empty(size, np.int64), features)
        while True:
            self.searches += 1
            found = best_derivations(self.lattice, best, options, self.model, self.trail, self.searches, out)
            if found != OUT_OF_ROOM:
                lengths = out.lengths[:found]
                return Derivations(out.steps[: lengths.sum()], lengths, features[:found])
            self.trail = make_trail(4 * len(self.trail.suffixes))


@dataclass(frozen=True)
class Decoder:
    index: PhraseIndex
    language_model: LanguageModel
    extras: Sequence[str] = ()  # features beside Moses's: columns of the index, or for the caller to fill in
    settings: DecodeSettings = DecodeSettings()  # noqa: RUF009 (frozen)
    protection: Protection | None = None
    faithfulness: Faithfulness | None = None

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.index.arrays.scores.shape[1], self.extras)

    def prepare(self, source: Text, forced: Sequence[Forced] = (), ordered: Sequence[int] = ()) -> Batch:
        return gather(self.index, self.layout, source, self.protection, forced, ordered, self.faithfulness)

    def decode(self, batch: Batch, weights: Floats, size: int = 1, threads: int = 1) -> NBest:
        """The `size` best translations of each sentence. They depend on neither batch nor threads."""
        weights, settings = normalised(weights), self.settings
        if not len(batch.source):
            return NBest(
                batch, np.zeros(1, int), np.empty((0, len(weights))), np.empty(0, STEP), np.zeros(1, int)
            )
        options, choices = choose_options(batch, self.language_model, weights, settings.table_limit)
        beam = float(settings.beam)
        rules = Rules(
            weights[LM_AT], weights[DISTORTION_AT], settings.distortion_limit, settings.pop_limit, beam
        )
        searcher = _SentenceSearch(self.language_model.automaton, rules)
        bounds = [slice(*ends) for ends in pairwise(batch.source.offsets.tolist())]

        def task(first: int) -> list[Derivations]:
            return [
                searcher(
                    Sentence(batch.spans[at], batch.last_ordered[at], batch.zones.get(n, NO_ZONES)),
                    options,
                    size,
                )
                for n, at in enumerate(bounds[first : first + SENTENCES_PER_TASK], first)
            ]

        tasks = range(0, len(bounds), SENTENCES_PER_TASK)
        found, progress = [], Progress("decoding, sentences", len(bounds))
        for some in thread_map(task, tasks, min(threads, len(tasks))):
            found += some
            progress.advance(len(some))
        steps, lengths, features = map(np.concatenate, zip(*found, strict=True))
        steps["option"] = choices[steps["option"]]
        lists = offsets_of(np.array([len(one.lengths) for one in found]))
        return NBest(batch, lists, features, steps, offsets_of(lengths))
