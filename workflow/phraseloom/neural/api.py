"""The encoder-decoder as a library: score pairs, generate targets, and find neighbours."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pyarrow.parquet as pq

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.neural import store
from phraseloom.neural.data.sources import frequent_sources
from phraseloom.neural.run import vectors
from phraseloom.neural.run.generation import best_targets, sampled_targets
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.neural.sequences import UNKNOWN
from phraseloom.phrases.table import open_pairs, read_blocks
from phraseloom.progress import log
from phraseloom.results import ResultsFolder

if TYPE_CHECKING:
    from phraseloom.text.pipeline import TextPipeline

Side = Literal["source", "target"]
TABLE_PHRASES = 50_000  # how many of a table's source phrases are searched or exported by default


class Generated(NamedTuple):
    target: str
    score: float  # log p(target | source)
    in_table: bool | None  # None without a table


class Neighbour(NamedTuple):
    text: str
    cosine: float


class Vectors(NamedTuple):
    texts: list[str]
    matrix: np.ndarray  # a row for each text

    def write(self, path: PathLike) -> None:
        """As Parquet if the name ends in .parquet, and otherwise as word2vec text."""
        vectors.write_vectors(Path(path), self.texts, self.matrix)


def _table_beside(model: Path) -> Path | None:
    results = ResultsFolder.holding(model)
    return results.table if results and results.table.is_file() else None


class PhraseModel:
    """A trained encoder-decoder, such as `results/models/rnn`.

    Text is taken as typed if the folder has its corpus's text pipeline, and as tokens if it has none or
    `tokenized` is set. `table` defaults to the phrase table of the results folder that holds the model.
    """

    def __init__(
        self,
        folder: PathLike,
        *,
        table: PathLike | None = None,
        tokenized: bool = False,
        threads: int | None = None,
        device: str = "auto",
    ) -> None:
        self.folder = Path(folder).absolute()
        self._scorer = TrainedScorer(folder, threads, device)
        self._scorer.require("phrase")
        self._vocabularies = self._scorer.network.vocabularies
        self.table = Path(table).absolute() if table else _table_beside(self.folder)
        self._pipeline: TextPipeline | None = None
        if not tokenized and (self.folder / store.TEXT).exists():
            from phraseloom.text import pipeline

            self._pipeline = pipeline.TextPipeline.load(self.folder / store.TEXT)

    def _tokens(self, text: str, side: Side) -> str:
        if self._pipeline is None:
            return " ".join(filter(None, text.split(" ")))
        tokens = self._pipeline.encode_phrase(text, side)
        if tokens and tokens[0] not in self._vocabularies[side]:  # perhaps a sentence's first capital
            tokens = self._pipeline.encode(text, side)
        return " ".join(tokens)

    def _text(self, tokens: str, side: Side) -> str:
        return self._pipeline.join(tokens.split(" "), side) if self._pipeline else tokens

    def _as_typed(self, phrase: str, side: Side) -> Callable[[str], str]:
        """From tokens on `side` to text, with the placeholders of a typed source `phrase`."""
        if self._pipeline is None:
            return str
        from phraseloom.glossary.typed import Typed

        return partial(Typed(phrase, "source", self._pipeline).shown, side=side)

    def _unknown(self, tokens: Iterable[str], side: Side) -> list[str]:
        words = dict.fromkeys(word for phrase in tokens for word in phrase.split(" ") if word)
        return [word for word in words if UNKNOWN in self._vocabularies[side].spell(word)]

    def _read(self, texts: Iterable[str], side: Side) -> list[str]:
        """The tokens of each text, with a warning about words that the network cannot tell apart."""
        tokens = [self._tokens(text, side) for text in texts]
        if unknown := self._unknown(tokens, side):
            more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
            log.warning("Unknown to the model, in the %s: %s%s.", side, " ".join(unknown[:5]), more)
        return tokens

    def _read_phrase(self, text: str, side: Side) -> str:
        (tokens,) = self._read([text], side)
        if not tokens:
            raise UserError("the phrase is empty. Give at least one word.")
        return tokens

    def score(self, pairs: Iterable[tuple[str, str]]) -> list[float]:
        """`log p(target | source)` for each (source, target)."""
        pairs = list(pairs)
        sources = self._read((source for source, _ in pairs), "source")
        return self._scorer.score(sources, self._read((target for _, target in pairs), "target")).tolist()

    def generate(
        self,
        phrase: str,
        n: int = 10,
        *,
        beam: int = 50,
        samples: int | None = None,
        temperature: float = 1.0,
        max_words: int = 12,
        seed: int = 1,
    ) -> list[Generated]:
        """The `n` likeliest targets that a beam finds, or that are among `samples` random draws."""
        source = self._read_phrase(phrase, "source")
        if samples:
            found = sampled_targets(self._scorer, source, samples, max_words, temperature, seed)
        else:
            (found,) = best_targets(self._scorer, [source], max(beam, n), max_words)
        listed, shown = self._targets_in_table(source), self._as_typed(phrase, "target")
        return [
            Generated(shown(target), score, None if listed is None else target in listed)
            for target, score in found[:n]
        ]

    def _targets_in_table(self, source: str) -> set[str] | None:
        if self.table is None:
            return None
        open_pairs(self.table)  # for its checks
        rows = pq.read_table(self.table, columns=["target"], filters=[("source", "==", source)])
        return set(rows["target"].to_pylist())

    def word_vectors(self, side: Side = "source") -> Vectors:
        """The embedding of every token that the model knows, most frequent first."""
        words = self._vocabularies[side].words
        return Vectors(list(words), vectors.word_vectors(self._scorer, words, side))

    def phrase_vectors(self, phrases: Iterable[str] | None = None) -> Vectors:
        """The summaries of source `phrases`; by default, of the table's most frequent ones."""
        if phrases is None:
            return self._table_vectors
        texts = list(phrases)
        return Vectors(texts, vectors.phrase_vectors(self._scorer, self._read(texts, "source")))

    @cached_property
    def _table_vectors(self) -> Vectors:
        if self.table is None:
            raise UserError("has no phrase table beside it. Name a table, or a list of phrases.", self.folder)
        file = open_pairs(self.table)
        columns = [name for name in ("source", "source_count") if name in file.schema_arrow.names]
        phrases = frequent_sources(read_blocks(self.table, columns), TABLE_PHRASES)
        return Vectors(
            [self._text(phrase, "source") for phrase in phrases],
            vectors.phrase_vectors(self._scorer, phrases),
        )

    def neighbours(
        self, text: str, n: int = 10, *, side: Side = "source", among: Iterable[str] | None = None
    ) -> list[Neighbour]:
        """The words nearest to a word; for a source phrase, the nearest of `among` or of the table's."""
        tokens = self._read_phrase(text, side)
        if among is None and " " not in tokens:
            if self._unknown([tokens], side):
                raise UserError(
                    f"does not know the {side} word '{text}'. Check its spelling and side.", self.folder
                )
            query, others = vectors.word_vectors(self._scorer, [tokens], side), self.word_vectors(side)
        elif side == "source":
            query, others = vectors.phrase_vectors(self._scorer, [tokens]), self.phrase_vectors(among)
        else:
            raise UserError("only source phrases have vectors. Give one target word, or a source phrase.")
        cosines = vectors.unit_length(others.matrix) @ vectors.unit_length(query[0])
        itself = {text, tokens, self._text(tokens, side)}
        rows = (row for row in np.argsort(-cosines, kind="stable") if others.texts[row] not in itself)
        return [Neighbour(others.texts[row], float(cosines[row])) for row in islice(rows, n)]
