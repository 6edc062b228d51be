"""Subword dropout (after Provilkov et al. 2020), on text that is already numbered: merges are undone."""

from itertools import chain

import numpy as np

from phraseloom.arrays import offsets_of, run_sums
from phraseloom.neural.data.subwords import halves
from phraseloom.neural.data.vocabulary import Vocabulary
from phraseloom.neural.sequences import RESERVED, Sequences


class SubwordDropout:
    def __init__(self, vocabulary: Vocabulary) -> None:
        ids = {piece: number for number, piece in enumerate(vocabulary.pieces or (), RESERVED)}
        made_of = halves(vocabulary.merges or ())

        def cut(piece: str) -> list[int]:
            """Its two halves, and theirs where a half is no symbol."""
            parts = made_of.get(piece, [piece])
            return [number for part in parts for number in ([ids[part]] if part in ids else cut(part))]

        self.size = len(vocabulary)
        forms = [[number] for number in chain(range(self.size), range(RESERVED))] + list(map(cut, ids))
        # Each symbol as it is, and then each as it is cut.
        self.forms = Sequences.packed(np.fromiter(chain(*forms), np.int32), np.array(list(map(len, forms))))

    def __call__(self, texts: Sequences, share: float, random: np.random.Generator) -> Sequences:
        """The same `texts`, with about `share` of their symbols cut."""
        symbols = texts.flat()
        forms = self.forms.take(symbols + self.size * (random.random(len(symbols)) < share))
        return Sequences.packed(forms.flat(), run_sums(forms.lengths, offsets_of(texts.lengths)))
