"""Translating and scoring plain text with CTranslate2, on the CPU."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from phraseloom.arrays import Floats
from phraseloom.files import damaged
from phraseloom.pretrained.folder import TO_BUILD, TO_TRANSLATE, read_pretrained, require
from phraseloom.pretrained.plain import Request
from phraseloom.pretrained.subwords import LONGEST, PIECES, TOKENIZER, Cutter, Subwords, batches
from phraseloom.progress import Progress, log

BATCH_SUBWORDS = 400
OVERHEAD = 6  # the memory that an item takes however short it is, in subwords
GROWTH, SLACK = 3, 10  # a translation is cut short at so many times its source's subwords, and so many more


class ConvertedModel:
    """The `PlainModel` in a folder from `convert`."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        require(TO_TRANSLATE)
        import ctranslate2

        self.record, self.threads = read_pretrained(folder), threads
        assert self.record.spelling
        paths = (folder / name for name in (TOKENIZER, *PIECES.values()))
        try:
            cutter = Cutter({path.name: path.read_bytes() for path in paths if path.is_file()})
            vocabulary = set(json.loads((folder / "shared_vocabulary.json").read_bytes()))
            self._engine = ctranslate2.Translator(str(folder), inter_threads=threads, intra_threads=1)
        except (KeyError, RuntimeError, ValueError):
            raise damaged(folder) from None
        self.subwords = Subwords(cutter, vocabulary, self.record.spelling, self.record.characters)

    def _input(self, request: Request) -> list[str]:
        return self.subwords.source(request.text, request.match if self.record.reads_matches else "")

    def _each(
        self, work: Callable[[list[int]], Sequence[Any]], lengths: Sequence[int], name: str
    ) -> Iterator[tuple[int, Any]]:
        """The result of each item, after its number. A thread takes whole batches of like length."""
        groups, progress = (
            list(batches([one + OVERHEAD for one in lengths], BATCH_SUBWORDS)),
            Progress(name, len(lengths)),
        )
        with ThreadPoolExecutor(self.threads) as pool:
            for batch, results in zip(groups, pool.map(work, groups), strict=True):
                progress.advance(len(batch))
                yield from zip(batch, results, strict=True)

    def translate(self, requests: Sequence[Request]) -> list[dict[str, float]]:
        """None is cut short. A source that is too long, or has an unknown character, gets none."""
        spelling, size = self.subwords.spelling, self.record.translations
        sources = [self.subwords.cut(request.text, "source") for request in requests]
        usable = [
            at for at, one in enumerate(sources) if 0 < len(one) < LONGEST and spelling.unknown not in one
        ]
        lengths = [len(sources[at]) for at in usable]

        def search(batch: list[int]) -> Sequence[Any]:
            return self._engine.translate_batch(
                [self._input(requests[usable[at]]) for at in batch],
                [spelling.opening] * len(batch) if spelling.opening else None,
                beam_size=size,
                num_hypotheses=size,
                max_decoding_length=min(GROWTH * lengths[batch[-1]] + SLACK, 2 * LONGEST),
                return_end_token=True,
                return_scores=True,
            )

        found: list[dict[str, float]] = [{} for _ in requests]
        for at, result in self._each(search, lengths, "translating with the pretrained model, sentences"):
            for target, mean in zip(result.hypotheses, result.scores, strict=True):
                is_whole = target[-1] == spelling.end and len(target) <= GROWTH * lengths[at] + SLACK
                if is_whole and (text := self.subwords.text(target[:-1])):
                    found[usable[at]].setdefault(text, mean * len(target))
        return found

    def score(self, requests: Sequence[Request], targets: Sequence[str]) -> Floats:
        inputs, outputs = list(map(self._input, requests)), list(map(self.subwords.target, targets))

        def score(batch: list[int]) -> Sequence[Any]:
            return self._engine.score_batch(
                *([side[at] for at in batch] for side in (inputs, outputs)),
                max_input_length=2 * LONGEST,
                offset=len(self.subwords.spelling.opening),
            )

        lengths = [
            max(len(source) // 2, len(target)) + 1 for source, target in zip(inputs, outputs, strict=True)
        ]
        scores = np.zeros(len(inputs), np.float32)
        for at, result in self._each(score, lengths, "scoring with the pretrained model, hypotheses"):
            scores[at] = sum(result.log_probs)
        return scores


def load_model(folder: Path, threads: int = 1) -> ConvertedModel:
    """A folder of format version 1 is converted each time, since a system's files must stay as they are."""
    if (record := read_pretrained(folder)).spelling:
        return ConvertedModel(folder, threads)
    require(TO_BUILD)
    from phraseloom.pretrained.convert import convert

    log.info("Converting %s. To spare that, and to fine-tune it, run its configuration again.", folder)
    with tempfile.TemporaryDirectory() as scratch:
        convert(folder, converted := Path(scratch, "model"), record.translations)
        return ConvertedModel(converted, threads)
