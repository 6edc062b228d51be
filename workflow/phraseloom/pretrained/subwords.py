"""From text to a model's subwords and back, without transformers, whose import would bring in torch."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

TOKENIZER = "tokenizer.json"  # a model has this file of the tokenizers library, or else the next two
PIECES = {"source": "source.spm", "target": "target.spm"}  # of SentencePiece
LONGEST = 250  # subwords of a side; models of this kind were trained on sentences
_UNSEEN = "\ue000"  # of Unicode's private use area, so that no tokeniser knows it or rewrites it


class Spelling(NamedTuple):
    """The special tokens that a model expects around a sentence."""

    before: Sequence[str]  # the source, such as its language, or the subwords of T5's instruction
    after: Sequence[str]
    start: str  # the decoder's first input
    opening: Sequence[str]  # what every translation is made to start with, such as its language
    end: str
    unknown: str
    special: Sequence[str]  # all the tokens that are not text


class Cutter:
    """A model's own tokeniser, from the content of its files. A piece that it does not know stays text."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._whole = None
        if TOKENIZER in files:
            from tokenizers import Tokenizer

            self._whole = Tokenizer.from_buffer(files[TOKENIZER])
            self._whole.no_padding()
            self._whole.no_truncation()
            self._whole.encode_special_tokens = True  # so `</s>` in a user's text is just text
            self._special = set(self._whole.get_added_tokens_decoder())
        else:
            from sentencepiece import SentencePieceProcessor

            self._sides = {s: SentencePieceProcessor(model_proto=files[name]) for s, name in PIECES.items()}

    def cut(self, text: str, side: str) -> list[str]:
        if not self._whole:
            return self._sides[side].encode(text, out_type=str)
        found = self._whole.encode(text, add_special_tokens=False)
        return [
            text[start:end].strip() if number in self._special else piece
            for piece, number, (start, end) in zip(found.tokens, found.ids, found.offsets, strict=True)
        ]

    def join(self, pieces: Sequence[str]) -> str:
        decoder = self._whole and self._whole.decoder
        return (decoder.decode(list(pieces)) if decoder else "".join(pieces).replace("▁", " ")).strip(" ")


class Subwords:
    """Each of the added `characters` is a subword of its own, whatever the tokeniser would make of it."""

    def __init__(
        self, cutter: Cutter, vocabulary: Container[str], spelling: Spelling, characters: str = ""
    ) -> None:
        self.cutter, self.vocabulary, self.spelling = cutter, vocabulary, spelling
        self._special = frozenset(spelling.special)
        self._added = re.compile(f"[{re.escape(characters)}{_UNSEEN}]")

    def _is_known(self, piece: str) -> bool:
        return piece in self.vocabulary and piece not in self._special

    def cut(self, text: str, side: str) -> list[str]:
        hidden, subwords = iter(self._added.findall(text)), list[str]()
        for piece in self.cutter.cut(self._added.sub(_UNSEEN, text), side):
            letters = (next(hidden, one) if one == _UNSEEN else one for one in piece)
            subwords += [piece] if self._is_known(piece) and piece != _UNSEEN else letters
        return [one if self._is_known(one) else self.spelling.unknown for one in subwords]

    def source(self, text: str, match: str = "") -> list[str]:
        """With a `match` after it, which is in the target's language."""
        shown = [*self.cut(match, "target")[:LONGEST], self.spelling.end] if match else []
        return [*self.spelling.before, *self.cut(text, "source"), *self.spelling.after, *shown]

    def target(self, text: str) -> list[str]:
        """Without the token that ends it."""
        return [*self.spelling.opening, *self.cut(text, "target")]

    def text(self, target: Sequence[str]) -> str | None:
        """None if it has a token that is not text, such as the one for an unknown character."""
        pieces = target[len(self.spelling.opening) :]
        return self.cutter.join(pieces) if all(map(self._is_known, pieces)) else None

    def lacking(self, characters: Iterable[str], side: str) -> set[str]:
        """Those that do not come back: unknown like t5-small's `Ä`, or rewritten, as `，` is to `,`."""
        if _UNSEEN not in "".join(self.cutter.cut(_UNSEEN, side)):  # it spells everything, in bytes
            return set()
        texts = {one: f"a{one}a" for one in characters}
        return {one for one, text in texts.items() if self.cutter.join(self.cut(text, side))[1:-1] != one}


def batches(lengths: Sequence[float], room: int) -> Iterator[list[int]]:
    """The positions of `lengths` in groups of like length, shortest first. Each fills about `room`."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[at] > room:
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch
