"""The table's rows that a search must not use: those that say the opposite, or say nothing.

Wrong links make such rows, and so do words without a link at the edge of a phrase.
"""

from collections.abc import Callable

import numpy as np

from phraseloom.arrays import Bools, Floats, Ints, run_sums
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.features import LEXICAL
from phraseloom.decode.polarity import Polarity
from phraseloom.ids.vocabulary import Text
from phraseloom.text.casing import SENTENCE_ENDS
from phraseloom.text.inflection import is_content_word
from phraseloom.text.marks import JOIN, is_word
from phraseloom.text.pipeline import TextPipeline

UNLIKELY = np.log(0.05)  # lex(source | target) of a function word that a wrong link gave to another word
SHORTER = 3  # times fewer letters, likewise
UNEXPLAINED = np.log(0.1)  # lex(source | target) for each content word, in a pair that drops one of them
DROPPED = 1.3  # times fewer bytes, likewise. Bytes make up for scripts that say more with a letter.


def _sums(text: Text, value: Callable[[str], int]) -> Ints:
    """For each phrase, the sum of its words' values."""
    return run_sums(np.array(list(map(value, text.vocabulary)), np.int64)[text.words], text.offsets)


class Faithfulness:
    def __init__(self, pipeline: TextPipeline, dictionary: Dictionary) -> None:
        self.polarity, names = Polarity(pipeline, dictionary), dictionary.score_names
        self._source, self._target = pipeline.source, pipeline.target
        self._lexical = names.index(LEXICAL[0]) if LEXICAL[0] in names else None
        self._has_stops = not pipeline.style or "" not in pipeline.style.endings.get(f"{JOIN}.", ())

    def affirmative(self, sentences: Text) -> Bools:
        """Which sentences no translation may negate."""
        return _sums(sentences, self.polarity.is_negative) == 0

    def allows(self, sources: Text, affirmative: Bools, phrase: Ints, targets: Text, scores: Floats) -> Bools:
        """For each row: its source is number `phrase`, in a sentence that is `affirmative` or not."""
        negated = _sums(targets, self.polarity.theirs.is_word) > 0
        wrong = (negated & affirmative[phrase]) | self._say_nothing(sources, phrase, targets, scores)
        wrong |= self._drop_a_word(sources, phrase, targets, scores)
        if self._has_stops:
            stops = _sums(sources, SENTENCE_ENDS.__contains__)[phrase]
            wrong |= (stops > 0) & (_sums(targets, lambda token: not token.strip(JOIN)[:1].isalnum()) == 0)
        negating = _sums(sources, self.polarity.ours.is_word)[phrase] > 0
        for row in np.flatnonzero(negating & ~negated & ~wrong).tolist():
            wrong[row] = self.polarity.loses(sources.tokens(phrase[row]), targets.tokens(row))
        return ~wrong

    def _say_nothing(self, sources: Text, phrase: Ints, targets: Text, scores: Floats) -> Bools:
        """A content word may become a function word, as `after` does, but not by a wrong link."""
        meant = _sums(sources, lambda word: len(word) * is_content_word(word, self._source))[phrase]
        said = _sums(targets, lambda word: is_content_word(word, self._target))
        letters = _sums(targets, lambda word: len(word.strip(JOIN)) * is_word(word))
        unlikely = False if self._lexical is None else scores[:, self._lexical] < UNLIKELY
        return (meant > 0) & (said == 0) & (unlikely | (letters * SHORTER <= meant))

    def _drop_a_word(self, sources: Text, phrase: Ints, targets: Text, scores: Floats) -> Bools:
        """Two content words may become one, as in a compound, but not one that is short and unlikely."""
        if self._lexical is None:
            return np.zeros(len(phrase), bool)
        meant = _sums(sources, lambda word: is_content_word(word, self._source))[phrase]
        said = _sums(targets, lambda word: is_content_word(word, self._target))
        ours = _sums(sources, lambda word: len(word.encode()) * is_content_word(word, self._source))[phrase]
        theirs = _sums(targets, lambda word: len(word.strip(JOIN).encode()) * is_word(word))
        return (meant > said) & (theirs * DROPPED <= ours) & (scores[:, self._lexical] < UNEXPLAINED * meant)
