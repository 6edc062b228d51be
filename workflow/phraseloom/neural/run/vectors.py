"""Word embeddings and phrase summaries: computing and writing them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch

from phraseloom.arrays import Floats
from phraseloom.files import write_bytes
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.phrases.table import write_table


def word_vectors(scorer: TrainedScorer, words: Sequence[str], side: str) -> Floats:
    """The embedding of each word [n, E]; with subwords, the mean over its pieces."""
    network = scorer.encoder_decoder()
    embedding = (network.encoder if side == "source" else network.decoder).embedding.weight.cpu().numpy()
    vectors = [embedding[network.vocabularies[side].spell(word)].mean(axis=0) for word in words]
    return np.array(vectors, np.float32).reshape(len(words), embedding.shape[1])


def phrase_vectors(scorer: TrainedScorer, phrases: Sequence[str]) -> Floats:
    """The summary `c` of each source phrase: [n, H]."""
    network = scorer.encoder_decoder()
    encoded = network.vocabularies["source"].encode(phrases)
    parts = scorer.runner.map(
        lambda rows: network.summaries(scorer.batch(encoded, rows)).float().cpu(),
        len(phrases),
        network.scoring_batch,
    )
    return torch.cat([torch.zeros(0, network.settings.hidden), *parts]).numpy()


def unit_length(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def write_vectors(path: Path, texts: Sequence[str], vectors: Floats) -> None:
    """As Parquet (`text`, `vector`) if the name ends in .parquet, and otherwise as word2vec text."""
    if path.suffix.lower() == ".parquet":
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        write_table(pa.table({"text": pa.array(texts, pa.string()), "vector": column}), path)
        return
    numbers = " %.6g" * vectors.shape[1] + "\n"
    with write_bytes(path) as stream:
        stream.write(b"%d %d\n" % vectors.shape)
        for text, vector in zip(texts, vectors, strict=True):
            stream.write((text.replace(" ", "_") + numbers % tuple(vector.tolist())).encode())
