"""The loop that fine-tunes a network."""

import math
import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from phraseloom.errors import UserError
from phraseloom.neural.devices import Hardware
from phraseloom.neural.train.checkpoint import Checkpoint, History, Point
from phraseloom.pretrained.examples import Example
from phraseloom.pretrained.network import PretrainedNetwork
from phraseloom.pretrained.subwords import LONGEST, batches
from phraseloom.progress import Progress

IGNORED = -100  # the label of padding
WARM_UP = 0.05  # share of the steps over which the rate rises
SMALLEST_SCALE = 0.01  # so that weights that are all zero can still move
WAY_BACK = 0.25
ROUNDS = 12  # each ends in a validation and a checkpoint


class Row(NamedTuple):
    """An example as the numbers of its subwords."""

    source: list[int]
    target: list[int]  # with the decoder's first input, and the end


Batch = list[Row]


def encode(network: PretrainedNetwork, examples: Sequence[Example]) -> list[Row]:
    """A side that is too long loses its end, with the token that marks it."""
    subwords, spelling = network.subwords(), network.spelling
    numbers = {token: number for number, token in enumerate(network.vocabulary)}
    return [
        Row(
            [numbers[one] for one in subwords.source(*request)[: 2 * LONGEST]],
            [numbers[one] for one in [spelling.start, *subwords.target(target), spelling.end][:LONGEST]],
        )
        for request, target in examples
    ]


def one_pass(rows: Sequence[Row], size: int, random: np.random.Generator) -> list[Batch]:
    """Shuffled batches of about `size` target subwords. Rows of like length need little padding."""
    lengths = [max(0.6 * len(row.source), len(row.target) - 1) * random.uniform(0.9, 1.1) for row in rows]
    made = [[rows[at] for at in batch] for batch in batches(lengths, size)]
    return [made[at] for at in random.permutation(len(made))]


def _symbols(rows: Sequence[Row]) -> int:
    return sum(len(row.target) - 1 for row in rows)


def _loss(module: Any, batch: Batch, hardware: Hardware) -> torch.Tensor:
    """Summed over the batch, in nats."""
    source, target = (
        pad_sequence(list(map(torch.tensor, side)), True, IGNORED).to(hardware.device)
        for side in zip(*batch, strict=True)
    )
    padding = module.config.pad_token_id
    with hardware.precision():
        logits = module(
            input_ids=source.where(source != IGNORED, padding),
            attention_mask=(source != IGNORED).long(),
            decoder_input_ids=target.where(target != IGNORED, padding)[:, :-1],
            use_cache=False,
        ).logits
    return cross_entropy(logits.flatten(0, 1).float(), target[:, 1:].flatten(), reduction="sum")


@torch.no_grad()
def held_out_loss(network: PretrainedNetwork, rows: Sequence[Row], hardware: Hardware) -> float:
    """In nats for a subword."""
    module, groups = (
        network.module.to(hardware.device).eval(),
        batches([len(row.target) for row in rows], 500),
    )
    return sum(_loss(module, [rows[at] for at in one], hardware).item() for one in groups) / _symbols(rows)


class FineTuner:
    """Trains all but the embeddings, which are up to half of a model, and gain little from a small corpus.

    The learning rate is relative to the size of each tensor's weights, as in Adafactor (Shazeer and Stern
    2018). Those differ a hundredfold within T5.
    """

    def __init__(self, network: PretrainedNetwork, held_out: Sequence[Row], hardware: Hardware) -> None:
        self.module, self.hardware = network.module.to(hardware.device), hardware
        self.network, self.held_out = network, held_out
        for name, weight in self.module.named_parameters():
            if re.search("shared|embed_|lm_head", name):
                weight.requires_grad_(False)
        self.weights = torch.nn.ParameterList(one for one in self.module.parameters() if one.requires_grad)
        groups = [
            {"params": [one], "scale": max(one.data.square().mean().sqrt().item(), SMALLEST_SCALE)}
            for one in self.weights
        ]
        self._first = [one.detach().to("cpu", copy=True) for one in self.weights]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def _step(self, batch: Batch, size: float, rate: float) -> float:
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["scale"]
        (loss := _loss(self.module, batch, self.hardware)).div(size).backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.item()

    def run(self, course: Sequence[Batch], rate: float, seed: int, saved: Checkpoint) -> History:
        """A step for each batch, and all of them count as one epoch.

        A run that resumes from `saved` ends as an uninterrupted one does.
        """
        history, steps = saved.restore(self.weights, self.optimiser), len(course)
        progress, started = (
            Progress("fine-tune, steps", steps, history.step),
            time.monotonic() - history.seconds,
        )
        size, round_steps = sum(map(_symbols, course)) / steps, math.ceil(steps / ROUNDS)
        for first in range(history.step, steps, round_steps):
            note = f"held-out loss {history.points[-1]['valid_loss']:.3f}" if history.points else ""
            torch.manual_seed(seed + first)
            self.module.train()
            total, end = 0.0, min(first + round_steps, steps)
            for number in range(first, end):
                share = min((number + 1) / (WARM_UP * steps), 1 - number / steps)
                total += self._step(course[number], size, rate * share)
                progress.advance(note=note)
            point = Point(
                step=end,
                epoch=end / steps,
                seconds=time.monotonic() - started,
                train_loss=total / sum(map(_symbols, course[first:end])),
                valid_loss=held_out_loss(self.network, self.held_out, self.hardware),
            )
            if not math.isfinite(point["train_loss"] + point["valid_loss"]):
                raise UserError(f"fine-tuning diverged by step {end}. Lower 'pretrained.learning_rate'.")
            history.points.append(point)
            saved.save(self.weights, self.optimiser, history)
        return history

    def settle(self) -> float:
        """Go part of the way back to the first weights (Wortsman et al. 2022), and give the held-out loss.

        The last passes learn the corpus by heart, at the cost of words that it lacks. This wins some back.
        """
        for weight, first in zip(self.weights, self._first, strict=True):
            weight.data.lerp_(first.to(weight.device), WAY_BACK)
        return held_out_loss(self.network, self.held_out, self.hardware)
