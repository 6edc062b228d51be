"""Adding a network's own translations to the decoder's lists, with features that can be compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phraseloom.arrays import Floats, Ints, Records, offsets_of, owners, ranges, run_sums
from phraseloom.decode.batch import FORCED, NETWORK, Batch, with_words
from phraseloom.decode.chart import NONE
from phraseloom.decode.decoder import Decoder, NBest
from phraseloom.decode.derive import LONGEST_SOURCE, Puzzle, derive, make_ways
from phraseloom.decode.features import DISTORTION_AT, UNKNOWN_AT, normalised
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


def _derivations(
    decoder: Decoder, batch: Batch, weights: Floats, sentences: Ints, text: Text
) -> Iterator[tuple[Records, Floats]]:
    """The steps and features of each translation. The batch ends in a choice for each word of `text`."""
    weights, limit = normalised(weights), decoder.settings.table_limit
    weights[UNKNOWN_AT] = 0  # a copied word is explained
    options, choices = choose_options(
        batch, decoder.language_model, weights, limit and max(limit, TABLE_LIMIT)
    )
    alone = text.words + (len(choices) - len(text.vocabulary))
    words = options.words["output"][options.options["first_word"][alone]]
    for number, sentence in enumerate(sentences.tolist()):
        spans, own = (
            batch.spans[slice(*batch.source.offsets[sentence : sentence + 2])],
            slice(*text.offsets[number : number + 2]),
        )
        puzzle = Puzzle(spans, words[own], alone[own], float(weights[DISTORTION_AT]))
        steps, features = np.empty(len(puzzle.words), STEP), np.empty(options.features.shape[1])
        ways = make_ways(len(spans), len(steps))
        steps = steps[derive(puzzle, options, decoder.language_model.automaton, ways, steps, features) :]
        steps["option"] = choices[steps["option"]]
        yield steps, features


def _forced_terms(batch: Batch) -> Ints:
    """How many of the user's terms each sentence holds."""
    forced = (batch.spans != NONE) & (batch.rows[batch.lists[np.maximum(batch.spans, 0)]] == FORCED)
    return run_sums(forced.sum(axis=1), batch.source.offsets)


def widened(decoder: Decoder, found: NBest, own: Sequence[Sequence[str]], weights: Floats) -> NBest:
    """`found` with each sentence's `own` translations at the end of its list, and two more features.

    Those count the source and the target words that no phrase pair explains. A translation is left out if it
    loses a protected token or one of the user's terms, or under `table_only` if anything is unexplained.
    """
    if not found.batch.source.vocabulary:
        return replace(found, features=np.pad(found.features, ((0, 0), (0, 2))))
    sentences, text = _newcomers(decoder, found, own)
    batch = with_words(found.batch, text.vocabulary)
    derived = list(_derivations(decoder, batch, weights, sentences, text))
    steps = np.concatenate([found.steps, *(steps for steps, _ in derived)])
    lengths = np.append(np.diff(found.step_offsets), [len(steps) for steps, _ in derived]).astype(np.int64)
    features = np.vstack([found.features, *(features for _, features in derived)])
    # The penalty for copying is never tuned, so it must not decide between the two kinds of translation.
    features[len(found.features) :, UNKNOWN_AT] = found.features[found.lists[sentences], UNKNOWN_AT]

    sentence, offsets, rows = (
        np.append(owners(found.lists), sentences),
        offsets_of(lengths),
        batch.rows[steps["option"]],
    )
    uncovered = batch.source.lengths[sentence] - run_sums(steps["end"] - steps["start"], offsets)
    unexplained = np.column_stack([uncovered, run_sums((rows == NETWORK).astype(int), offsets)])
    allowed = run_sums((rows == FORCED).astype(int), offsets) == _forced_terms(found.batch)[sentence]
    if decoder.settings.table_only:
        allowed &= ~unexplained.any(axis=1)
    kept = np.flatnonzero(allowed)
    kept = kept[np.argsort(sentence[kept], kind="stable")]
    return NBest(
        batch,
        offsets_of(np.bincount(sentence[kept])),
        np.column_stack([features, -unexplained])[kept],
        steps[ranges(offsets[kept], lengths[kept])],
        offsets_of(lengths[kept]),
    )
