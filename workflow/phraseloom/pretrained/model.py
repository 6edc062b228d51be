"""Translating and scoring plain text with a pretrained model."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from phraseloom.arrays import Floats
from phraseloom.neural.devices import choose_hardware, torch_threads, worker_pool
from phraseloom.pretrained.folder import LOCAL, load_network, loading, read_pretrained
from phraseloom.progress import Progress

LONGEST = 250  # subwords of a side; models of this kind were trained on sentences
BATCH_SUBWORDS = 1_500
IGNORED = -100  # the label of padding


def _batches(lengths: Sequence[int], room: int) -> Iterator[list[int]]:
    """The positions of `lengths` in groups of like length, each of which fills about `room`."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[at] > room:
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


class HuggingFaceModel:
    """The `PlainModel` in a folder that `fetch` wrote."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.record, self.threads = read_pretrained(folder), threads
        self.device, direction = choose_hardware().device, self.record.direction
        with loading(folder):
            from transformers import AutoTokenizer

            self.network = load_network(folder).to(self.device).eval()
            self.tokenizer = AutoTokenizer.from_pretrained(folder, **LOCAL)
        self._opening: dict[str, int] = {}
        if direction.target_code:
            self.tokenizer.src_lang, self.tokenizer.tgt_lang = direction.source_code, direction.target_code
            self._opening["forced_bos_token_id"] = self._labels([""])[0][0]

    def _inputs(self, sources: Sequence[str]) -> list[list[int]]:
        texts = [self.record.direction.prefix + text for text in sources]
        return self.tokenizer(texts, truncation=True, max_length=LONGEST)["input_ids"]

    def _labels(self, targets: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(text_target=list(targets), truncation=True, max_length=LONGEST)["input_ids"]

    def _padded(self, rows: Sequence[list[int]], padding: int) -> torch.Tensor:
        tensors = list(map(torch.tensor, rows))
        return torch.nn.utils.rnn.pad_sequence(tensors, True, padding).to(self.device)

    def _encoded(self, rows: Sequence[list[int]]) -> dict[str, Any]:
        words = self._padded(rows, IGNORED)
        mask = words != IGNORED
        return {"input_ids": words.where(mask, self.tokenizer.pad_token_id), "attention_mask": mask.long()}

    def _each(
        self, work: Callable[[list[int]], Any], batches: Sequence[list[int]], name: str
    ) -> Iterator[tuple[list[int], Any]]:
        """Each batch and its result. A thread takes whole batches, which is quicker than sharing one."""
        progress = Progress(name, sum(map(len, batches)))
        with torch_threads(1), worker_pool(self.threads if self.device.type == "cpu" else 1) as pool:
            for batch, result in zip(batches, pool.map(work, batches), strict=True):
                progress.advance(len(batch))
                yield batch, result

    @torch.inference_mode()
    def _search(self, rows: Sequence[list[int]], prefix: int) -> list[list[str]]:
        """`prefix` is the length of an input without a sentence."""
        size, longest = self.record.translations, min(2 * (max(map(len, rows)) - prefix) + 10, LONGEST)
        found = self.network.generate(
            **self._encoded(rows),
            **self._opening,
            num_beams=size,
            num_return_sequences=size,
            do_sample=False,
            early_stopping=size > 1,
            max_new_tokens=longest,
        )
        texts = self.tokenizer.batch_decode(found, skip_special_tokens=True)
        # One that spells a character as "unknown" has lost it, and one without an end was cut short.
        whole = [
            self.tokenizer.unk_token_id not in row and self.tokenizer.eos_token_id in row[1:]
            for row in found.tolist()
        ]
        return [
            [texts[at] for at in range(first, first + size) if whole[at] and texts[at].strip()]
            for first in range(0, len(texts), size)
        ]

    def translate(self, sources: Sequence[str]) -> list[list[str]]:
        inputs = self._inputs(sources) if sources else []
        found: list[list[str]] = [[] for _ in sources]
        prefix = len(self._inputs([""])[0])
        usable = [at for at, row in enumerate(inputs) if prefix < len(row) < LONGEST]
        rows = [inputs[at] for at in usable]
        for batch, results in self._each(
            lambda batch: self._search([rows[at] for at in batch], prefix),
            list(_batches(list(map(len, rows)), BATCH_SUBWORDS // self.record.translations)),
            "translating with the pretrained model, sentences",
        ):
            for at, some in zip(batch, results, strict=True):
                found[usable[at]] = some
        return found

    @torch.inference_mode()
    def _score(self, inputs: Sequence[list[int]], labels: Sequence[list[int]]) -> Floats:
        """A source that stands several times is encoded once."""
        numbers: dict[tuple[int, ...], int] = {}
        own = [numbers.setdefault(tuple(row), len(numbers)) for row in inputs]
        encoded, wanted = self._encoded(list(map(list, numbers))), self._padded(labels, IGNORED)
        states = self.network.get_encoder()(**encoded).last_hidden_state
        start = wanted.new_full((len(labels), 1), self.network.generation_config.decoder_start_token_id)
        before = torch.cat([start, wanted[:, :-1]], dim=1)
        logits = self.network(
            encoder_outputs=(states[own],),
            attention_mask=encoded["attention_mask"][own],
            decoder_input_ids=before.where(before != IGNORED, self.tokenizer.pad_token_id),
            use_cache=False,
        ).logits
        losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), wanted.flatten(), reduction="none")
        return -losses.view_as(wanted).sum(dim=1).cpu().numpy()

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> Floats:
        scores = np.zeros(len(sources), np.float32)
        if not sources:
            return scores
        inputs, labels = self._inputs(sources), self._labels(targets)
        longest: dict[str, int] = {}  # so that the targets of one source stay together
        for source, ours, theirs in zip(sources, inputs, labels, strict=True):
            longest[source] = max(longest.get(source, 0), len(ours) // 2, len(theirs))
        lengths = [longest[source] for source in sources]
        for batch, results in self._each(
            lambda batch: self._score([inputs[at] for at in batch], [labels[at] for at in batch]),
            list(_batches(lengths, BATCH_SUBWORDS // 2)),
            "scoring with the pretrained model, hypotheses",
        ):
            scores[batch] = results
        return scores
