"""Scores for offers, such that they compete with the table's rows under the same weights."""

from collections.abc import Sequence

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.decode.batch import blank_features
from phraseloom.decode.features import LEXICAL, LM_AT, REORDERING, TRANSLATION, Layout
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.query import score_spans
from phraseloom.phrases.settings import LETTER_COLUMNS, OUTSIDE
from phraseloom.translate.models import Models
from phraseloom.translate.search.options.source import Offer, Tokens

FIRST_WORD, NEXT_WORD = -6.0, -2.0  # the least log probabilities that a new phrase's words get
USUAL_REORDERING = np.log([0.6, 0.1, 0.3] * 2)


def language_model_bonus(model: LanguageModel, phrases: Text) -> Floats:
    """What to add to each phrase's log probability. The model would reject words that it has not read."""
    alone = score_spans(model.automaton, model.ids(phrases.vocabulary)[phrases.words], phrases.offsets, False)
    return np.maximum(FIRST_WORD + NEXT_WORD * (phrases.lengths - 1) - alone.totals, 0)


def _table_scores(source: Tokens, offer: Offer, models: Models) -> Floats:
    """The reordering scores, the translation scores, and a score for each of the decoder's columns."""
    assert offer.probability is not None
    index, names = models.decoder.index, models.decoder.extras
    arrays, columns = index.arrays, [index.columns[name] for name in names]
    if (row := offer.like) is not None:
        scores = arrays.scores[row] + np.float32(np.log(offer.probability))
        return np.concatenate([arrays.reordering[row], scores, [column[row] for column in columns]])
    lexical = offer.probability * offer.lexical
    own = np.array(
        [lexical if name in LEXICAL else offer.probability for name in models.dictionary.score_names]
    )
    guesses = [0 if name in (*LETTER_COLUMNS, OUTSIDE) else np.log(lexical) for name in names]
    row = next((entry.row for entry in models.dictionary(source) if entry.target == offer.target), None)
    if row is None:
        return np.concatenate([USUAL_REORDERING, np.log(own), guesses])
    mixed = np.log(own + (1 - own) * np.exp(arrays.scores[row]))  # the table has the pair too
    return np.concatenate([arrays.reordering[row], mixed, np.maximum(guesses, [one[row] for one in columns])])


def offer_features(offers: Sequence[tuple[Tokens, Offer]], layout: Layout, models: Models) -> Floats:
    """A row of features for each offer, which comes after its source phrase."""
    targets = Text.from_lines(" ".join(offer.target) for _, offer in offers)
    features = blank_features(targets.lengths, layout)
    bonuses = language_model_bonus(models.decoder.language_model, targets)
    places = layout.places(REORDERING, TRANSLATION, *models.decoder.extras)
    for row, bonus, (source, offer) in zip(features, bonuses, offers, strict=True):
        if offer.probability is not None:
            row[places] = _table_scores(source, offer, models)
            row[LM_AT] = bonus if offer.like is None else 0
        for name, value in offer.features.items():
            row[layout.starts[name]] += value
    return features
