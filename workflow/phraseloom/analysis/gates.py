"""How each encoder unit uses its gates, and how far back it remembers.

A unit's span is measured without reference to its gates. Each word of a phrase is replaced in turn by a word
of another phrase, and the change in the unit's last state is recorded. The span is the distance of the
replaced word from the end of the phrase (1 for the last word), averaged with those changes as weights.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from phraseloom.neural.models.encoder_decoder import PhraseEncoder
from phraseloom.neural.models.units import Gates


class UnitMeasures(NamedTuple):
    span: Tensor  # [H], in symbols
    gates: Gates | None  # each [H], the mean over symbols; None if the unit has no such gates


def _read(encoder: PhraseEncoder, source: Tensor) -> tuple[Tensor, list[Gates]]:
    """The last output [B, H] for `source` [B, L], and the gates at each step that has a state to gate."""
    state, gates = encoder.unit.start(torch.zeros(len(source), encoder.unit.size, device=source.device)), []
    for position, symbols in enumerate(source.unbind(dim=1)):
        inputs = encoder.inputs(symbols)
        if position and (now := encoder.unit.gates(inputs, state)):
            gates.append(now)
        state = encoder.unit(inputs, state)
    return encoder.unit.output(state), gates


@torch.inference_mode()
def measure_units(encoder: PhraseEncoder, source: Tensor, replacements: Tensor) -> UnitMeasures:
    """`source` [B, L + 1] holds phrases of L symbols and END; `replacements` [B, L] holds other symbols."""
    last, gates = _read(encoder, source)
    length = replacements.shape[1]
    effects = last.new_empty(length, encoder.unit.size)
    for position in range(length):
        changed = source.clone()
        changed[:, position] = replacements[:, position]
        effects[position] = (_read(encoder, changed)[0] - last).abs().mean(dim=0)
    distances = torch.arange(length, 0, -1, dtype=effects.dtype, device=effects.device)
    span = distances @ effects / effects.sum(dim=0).clamp(min=1e-30)
    means = Gates(*(torch.cat(gate).mean(dim=0) for gate in zip(*gates, strict=True))) if gates else None
    return UnitMeasures(span, means)
