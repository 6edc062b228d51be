"""Zones, against a check of the finished derivations."""

import random

import numpy as np
import pyarrow as pa

from phraseloom.decode.decoder import Decoder
from phraseloom.decode.hypotheses import Hypotheses
from phraseloom.decode.indexing import build_index
from phraseloom.decode.zones import FROM_THE_START
from phraseloom.ids.vocabulary import Text
from phraseloom.lm.model import LanguageModel


def test_every_derivation_finishes_a_zone_once_it_has_begun():
    rng, words = random.Random(1), "abcdef"
    sources = sorted([*words, *(f"{a} {b}" for a in words for b in words if rng.random() < 0.4)])
    table = {
        "source": sources,
        "target": [one.upper() for one in sources],
        "p_target_given_source": [0.5] * len(sources),
    }
    decoder = Decoder(build_index(pa.table(table)), LanguageModel.indifferent())
    weights = decoder.layout.first_weights()
    weights[3] = -0.3  # jumps pay, so that only the zones hold the words together
    batch = decoder.prepare(Text.from_lines(" ".join(rng.choices(words, k=8)) for _ in range(60)))
    zones = {
        n: (start := rng.choice([FROM_THE_START, 0, 1, 2, 3]), rng.randint(start + 3, 7)) for n in range(60)
    }

    def scattered(found):
        count = 0
        for sentence, (start, end) in zones.items():
            for number in range(*found.lists[sentence : sentence + 2]):
                steps = found[number].steps
                assert sorted(at for step in steps for at in range(step.start, step.end)) == list(range(8))
                inside = [n for n, step in enumerate(steps) if step.start < end and start < step.end]
                count += inside[-1] - (0 if start == FROM_THE_START else inside[0]) + 1 != len(inside)
        return count

    assert scattered(Hypotheses.of(decoder.decode(batch, weights, 20))) > 100
    batch.zones.update({n: np.array([zone]) for n, zone in zones.items()})
    assert scattered(Hypotheses.of(decoder.decode(batch, weights, 20))) == 0
