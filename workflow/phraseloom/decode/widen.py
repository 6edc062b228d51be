"""Adding a network's own translations to the decoder's lists, with features that can be compared."""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import Floats, Ints, offsets_of, run_sums
from phraseloom.decode.batch import Batch, Origin, blank_features
from phraseloom.decode.chart import NONE
from phraseloom.decode.choices import with_choices
from phraseloom.decode.decoder import Decoder, NBest
from phraseloom.decode.derive import LONGEST_SOURCE, Puzzle, derive, make_ways
from phraseloom.decode.features import DISTORTION_AT, UNEXPLAINED, UNKNOWN_AT, normalised
from phraseloom.decode.hypotheses import Hypotheses, Step
from phraseloom.decode.nbest import STEP
from phraseloom.decode.options import choose_options
from phraseloom.decode.protection import mark_words, signatures
from phraseloom.ids.vocabulary import Text

TABLE_LIMIT = 100  # explaining costs little, so it may use targets that the search would not


def _newcomers(decoder: Decoder, found: NBest, own: Sequence[Sequence[str]]) -> tuple[Ints, Text]:
    """The sentences and texts of the translations that are new, and keep their source's protected tokens."""
    source, listed = found.batch.source, found.text.lines()
    new = [
        (sentence, text)
        for sentence, texts in enumerate(own)
        if 0 < source.offsets[sentence + 1] - source.offsets[sentence] <= LONGEST_SOURCE
        for text in dict.fromkeys(texts)
        if text not in listed[found.lists[sentence] : found.lists[sentence + 1]]
    ]
    sentences, text = np.array([s for s, _ in new], np.int64), Text.from_lines(text for _, text in new)
    if not decoder.protection:
        return sentences, text
    wanted, given = (
        signatures(mark_words(side.vocabulary, decoder.protection).take(side.words), side.offsets)
        for side in (source, text)
    )
    intact = np.flatnonzero(wanted[sentences] == given)
    return sentences[intact], text.take(intact)


def _forced_decoding(decoder: Decoder, batch: Batch, weights: Floats, sentences: Ints, text: Text) -> NBest:
    """The best derivation of each line of `text`, as one list. A word may come from no source word."""
    words = [[word] for word in text.vocabulary]
    features = blank_features(np.ones(len(words)), batch.layout)
    batch = with_choices(batch, words, [Origin.NETWORK] * len(words), features)
    weights, limit = normalised(weights), decoder.settings.table_limit
    weights[UNKNOWN_AT] = 0  # a copied word is explained
    options, choices = choose_options(
        batch, decoder.language_model, weights, limit and max(limit, TABLE_LIMIT)
    )
    alone = text.words + (len(choices) - len(words))  # the options that were added for single words
    outputs = options.words["output"][options.options["first_word"][alone]]
    model, features, paths = decoder.language_model.automaton, np.empty((len(text), batch.layout.width)), []
    for number, sentence in enumerate(sentences.tolist()):
        spans = batch.spans[slice(*batch.source.offsets[sentence : sentence + 2])]
        own = slice(*text.offsets[number : number + 2])
        puzzle = Puzzle(spans, outputs[own], alone[own], float(weights[DISTORTION_AT]))
        steps = np.empty(len(puzzle.words), STEP)
        ways = make_ways(len(spans), len(steps))
        paths.append(steps[derive(puzzle, options, model, ways, steps, features[number]) :])
    steps = np.concatenate([np.empty(0, STEP), *paths])
    steps["option"] = choices[steps["option"]]
    lengths = np.array(list(map(len, paths)), np.int64)
    return NBest(batch, np.array([0, len(text)]), features, steps, offsets_of(lengths))


def _forced_terms(batch: Batch) -> Ints:
    """How many of the user's terms each sentence holds."""
    origins = batch.origins[batch.lists[np.maximum(batch.spans, 0)]]
    return run_sums(((batch.spans != NONE) & (origins == Origin.GLOSSARY)).sum(axis=1), batch.source.offsets)


def widened(decoder: Decoder, best: NBest, own: Sequence[Sequence[str]], weights: Floats) -> Hypotheses:
    """The lists with each sentence's `own` translations at their end, and with the features UNEXPLAINED.

    Those count the source and the target words that no phrase pair explains. A translation is left out if it
    loses a protected token or one of the user's terms, or under `table_only` if anything is unexplained.
    """
    batch, found = best.batch, Hypotheses.of(best)
    found = found.widened_to(found.layout.extended(UNEXPLAINED))
    if not batch.source.vocabulary:
        return found
    sentences, text = _newcomers(decoder, best, own)
    new = Hypotheses.of(_forced_decoding(decoder, batch, weights, sentences, text))
    # The penalty for copying is never tuned, so it must not decide between the two kinds of translation.
    new.features[:, UNKNOWN_AT] = found.features[found.lists[sentences], UNKNOWN_AT]

    steps = Step(*new.steps.T)
    covered, added, terms = (
        run_sums(np.asarray(values, int), new.step_offsets)
        for values in (
            steps.end - steps.start,
            steps.origin == Origin.NETWORK,
            steps.origin == Origin.GLOSSARY,
        )
    )
    skipped = batch.source.lengths[sentences] - covered
    new = new.with_features(dict(zip(UNEXPLAINED, (-skipped, -added), strict=True)))
    allowed = terms == _forced_terms(batch)[sentences]
    if decoder.settings.table_only:
        allowed &= (skipped == 0) & (added == 0)
    kept = np.flatnonzero(allowed)
    return found.merged(new.take(kept, np.array([0, len(kept)])), sentences[kept])
