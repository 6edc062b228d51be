"""A peer for `best`: a small Transformer in plain torch, trained on Multi30k for a fixed time.

python benchmarks/transformer.py ../shared/data/multi30k/tok [--minutes 20]
"""

import argparse
import math
import random
import time
from collections import Counter
from pathlib import Path

import sacrebleu
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from phraseloom.neural.data.subwords import Splitter, join_pieces, learn_merges
from phraseloom.text.lines import read_lines

PAD, END, UNKNOWN = 0, 1, 2
SIZE, LAYERS, HEADS, DROPOUT, MERGES = 128, 3, 4, 0.1, 4000
BATCH, RATE, WARM_UP, SMOOTHING, BEAM = 96, 0.003, 0.08, 0.1, 5
SETS = "val", "test_2016_flickr"


class Transformer(nn.Module):
    """Normalised before each layer, with one embedding for both languages and the softmax."""

    def __init__(self, symbols):
        super().__init__()
        self.words = nn.Embedding(symbols, SIZE)
        nn.init.normal_(self.words.weight, std=SIZE**-0.5)
        angles = torch.arange(512)[:, None] / 10_000 ** torch.linspace(0, 1, SIZE // 2)
        self.positions = torch.cat([angles.sin(), angles.cos()], dim=1)
        shape = {"dim_feedforward": 4 * SIZE, "dropout": 0.0, "batch_first": True, "norm_first": True}
        reading = nn.TransformerEncoderLayer(SIZE, HEADS, **shape)
        encoder = nn.TransformerEncoder(reading, LAYERS, nn.LayerNorm(SIZE), enable_nested_tensor=False)
        self.body = nn.Transformer(SIZE, HEADS, num_decoder_layers=LAYERS, custom_encoder=encoder, **shape)
        # Only what joins the residual stream is dropped: drawing more masks is slow on a CPU.
        for layer in [*self.body.encoder.layers, *self.body.decoder.layers]:
            for name, part in layer.named_children():
                if name in ("dropout1", "dropout2", "dropout3"):
                    part.p = DROPOUT

    def embed(self, symbols):
        vectors = self.words(symbols) * SIZE**0.5 + self.positions[: symbols.shape[1]]
        return nn.functional.dropout(vectors, DROPOUT, self.training)

    def encode(self, source):
        return self.body.encoder(self.embed(source), src_key_padding_mask=source == PAD)

    def decode(self, prefix, memory, padding=None):
        causal = nn.Transformer.generate_square_subsequent_mask(prefix.shape[1])
        return self.body.decoder(self.embed(prefix), memory, causal, memory_key_padding_mask=padding)

    def logits(self, states):
        return states @ self.words.weight.T

    def loss(self, source, target):
        states = self.decode(target[:, :-1], self.encode(source), source == PAD)
        wanted = target[:, 1:]
        real = wanted != PAD
        return nn.functional.cross_entropy(self.logits(states[real]), wanted[real], label_smoothing=SMOOTHING)


def batches(pairs):
    """Endless, and each of sentences of about one length."""
    while True:
        pairs.sort(key=lambda pair: len(pair[0]) + len(pair[1]) + 3 * random.random())
        starts = range(0, len(pairs), BATCH)
        for start in random.sample(starts, len(starts)):
            yield [pad_sequence(side, True) for side in zip(*pairs[start : start + BATCH], strict=True)]


def train(model, pairs, seconds):
    """The rate rises, and then falls to nothing as the time runs out. Returns the passes made."""
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    started, seen = time.monotonic(), 0
    for source, target in batches(pairs):
        if (done := (time.monotonic() - started) / seconds) >= 1:
            break
        optimiser.param_groups[0]["lr"] = RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        optimiser.zero_grad()
        model.loss(source, target).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        seen += len(source)
    return seen / len(pairs)


@torch.inference_mode()
def translate(model, source):
    """The hypothesis of a beam search with the highest log-probability per symbol."""
    memory, prefixes, scores, ended = model.encode(source[None]), torch.tensor([[END]]), torch.zeros(1), []
    while len(prefixes) and prefixes.shape[1] < 2 * len(source) + 10:
        states = model.decode(prefixes, memory.expand(len(prefixes), -1, -1))[:, -1]
        following = model.logits(states).log_softmax(dim=1) + scores[:, None]
        scores, places = following.flatten().topk(BEAM - len(ended))
        rows, words = torch.unravel_index(places, following.shape)
        prefixes, ends = torch.cat([prefixes[rows], words[:, None]], dim=1), words == END
        per_symbol = scores[ends] / (prefixes.shape[1] - 1)
        ended += zip(per_symbol.tolist(), prefixes[ends, 1:-1].tolist(), strict=True)
        prefixes, scores = prefixes[~ends], scores[~ends]
    return max(ended, default=(-math.inf, []))[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=20, help="For training alone.")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    random.seed(1)

    def sides(name):
        return [list(read_lines(next(options.folder.glob(f"{name}.{code}*")))) for code in ("en", "fr")]

    text = sides("train")
    counts = Counter(word for side in text for line in side for word in line.split())
    split = Splitter(learn_merges(counts, MERGES))
    pieces = ["", "", "?", *sorted({piece for word in counts for piece in split(word)})]
    ids = {piece: number for number, piece in enumerate(pieces) if number > UNKNOWN}

    def encode(line):
        return torch.tensor([END, *(ids.get(p, UNKNOWN) for word in line.split() for p in split(word)), END])

    model = Transformer(len(pieces))
    pairs = [(encode(source), encode(target)) for source, target in zip(*text, strict=True)]
    passes = train(model, pairs, 60 * options.minutes)
    print(f"{sum(p.numel() for p in model.parameters()):,} weights, {passes:.1f} passes", flush=True)
    model.eval()
    for name in SETS:
        sources, references = sides(name)
        lines = [join_pieces(pieces[n] for n in translate(model, encode(line))) for line in sources]
        bleu = sacrebleu.corpus_bleu(lines, [references], tokenize="none", force=True)
        print(f"{name}: BLEU {bleu.score:.2f}")


if __name__ == "__main__":
    main()
