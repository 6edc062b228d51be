"""A language model of words' endings. It has seen which forms agree, even where it has not seen the words."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.settings import LanguageModelSettings
from phraseloom.spill import scratch_folder
from phraseloom.text.lines import read_lines

ORDER = 3
LETTERS, SHORT = 2, 3  # of an ending; and of a word that stays whole, as most prepositions and articles do


@lru_cache(maxsize=1 << 18)
def ending(word: str) -> str:
    return f"-{word[-LETTERS:]}" if len(word) > SHORT and word.isalpha() else word


def endings_of(text: Text) -> Text:
    vocabulary, ids = np.unique(np.array(list(map(ending, text.vocabulary)), object), return_inverse=True)
    return Text(vocabulary.tolist(), ids.astype(np.int32)[text.words], text.offsets)


def is_endings_model(folder: Path) -> bool:
    """Whether a system's reranker is this model, and not a network."""
    return (folder / "arcs.npy").exists()


def endings_model(text: PathLike, output: PathLike, threads: int, memory_mb: int) -> None:
    """Write the model's folder, from tokenised target text."""
    from phraseloom.lm.stage import language_model  # here, as translating has no use for it

    with scratch_folder(output) as scratch:
        with (reduced := scratch / "endings.txt").open("w", encoding="utf-8", newline="\n") as stream:
            stream.writelines(" ".join(map(ending, line.split(" "))) + "\n" for line in read_lines(text))
        language_model(reduced, output, LanguageModelSettings(ORDER), threads, True, memory_mb)
