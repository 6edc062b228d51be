"""The attention model's own translations."""

import re
from collections.abc import Sequence

import numpy as np

from phraseloom.errors import UserError
from phraseloom.neural.models.attention import Attention
from phraseloom.neural.run.scoring import TrainedScorer
from phraseloom.neural.run.sentence_search import best_translations

HYPOTHESES_PER_BATCH = 256
LONGEST = 256  # subwords of a source
_is_token_text = re.compile(r"[^ \t\r\n]+(?: [^ \t\r\n]+)*").fullmatch  # pieces can spell an escaped space


def own_translations(scorer: TrainedScorer, sources: Sequence[str], width: int) -> list[list[str]]:
    """Up to `width` translations of each tokenised sentence, best first; none for an empty or huge one."""
    network = scorer.network
    if not isinstance(network, Attention) or network.settings.reverse:
        raise UserError("cannot translate sentences. Give a folder such as models/attention.", scorer.folder)
    encoded = network.vocabularies["source"].encode(sources)
    order = np.argsort(encoded.lengths, kind="stable")
    order = order[(encoded.lengths[order] > 1) & (encoded.lengths[order] <= LONGEST)]
    batches = scorer.runner.map(
        lambda rows: best_translations(network, scorer.batch(encoded, order[rows]), width),
        len(order),
        max(HYPOTHESES_PER_BATCH // width, 1),
        "translating, sentences",
    )
    translations: list[list[str]] = [[] for _ in sources]
    for sentence, found in zip(order.tolist(), (found for batch in batches for found in batch), strict=True):
        texts = (network.vocabularies["target"].decode(symbols) for _, symbols in found)
        translations[sentence] = list(dict.fromkeys(filter(_is_token_text, texts)))
    return translations
