"""phraseloom beside fast_align, KenLM and Moses: whole processes, on Multi30k, with the same threads.

Run it on a quiet machine. With the peers it takes about 15 minutes on 2 cores, most of it Moses's MERT.
"""

import argparse
import gzip
import json
import random
import shutil
import statistics
import tempfile
from collections import defaultdict
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import sacrebleu
from measure import PHRASELOOM, Cost, fastest, print_header, print_row, run
from peers import FIRST_WEIGHTS, TEXT_MODELS, Moses

HELD_OUT = "val", "test_2016_flickr", "test_2017_flickr", "test_2017_mscoco"
STAGES = "start", "align", "tables", "lm", "decode", "tune", "chain"
ALIGNER = {"model": "fast_align"}  # as in Moses's chain; links.py times the default
ALIGN = f"align train.en train.fr --settings '{json.dumps(ALIGNER)}' -o links"


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines()


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def similar_text(lines, count):
    """New sentences from a trigram chain over `lines`. Copies would add no n-grams."""
    following, choose = defaultdict(list), random.Random(1).choice
    for line in lines:
        words = ["", "", *line.split(), ""]
        for place in range(2, len(words)):
            following[words[place - 2], words[place - 1]].append(words[place])
    for _ in range(count):
        words = ["", ""]
        while word := choose(following[words[-2], words[-1]]):
            words.append(word)
        yield " ".join(words[2:])


def mean_model_score(nbest):
    """Of each sentence's first entry. Moses2 lists one more than it is asked for."""
    entries = (line.split("|||") for line in reversed(lines_of(nbest)))
    return statistics.mean({int(entry[0]): float(entry[3]) for entry in entries}.values())


class Bench:
    def __init__(self, options, folder):
        self.folder, self.threads, self.repeats = folder, options.threads, options.repeats
        for name in ("train", *HELD_OUT):
            for language in ("en", "fr"):
                packed = (options.data / f"{name}.{language}.gz").read_bytes()
                (folder / f"{name}.{language}").write_bytes(gzip.decompress(packed))
        self.moses = Moses(options.peers, folder / "moses", self.threads) if options.peers else None
        self.peer_costs = {}
        self.ours("compile", threads=False)

    def ours(self, command, threads=True):
        return run(f"{PHRASELOOM} {command}" + f" --threads {self.threads}" * threads, self.folder)

    def best(self, command):
        return fastest(lambda: self.ours(command), self.repeats)

    def peer(self, step, repeats=1):
        """The cost of a step of the Moses chain, after running whatever it needs."""
        if self.moses and step not in self.peer_costs:
            actions = {
                "align": ([], self.moses.align),
                "tables": (["align"], self.moses.tables),
                "lm": ([], lambda: self.moses.language_model("../train.fr", "lm.arpa")),
                "binarise": (["tables", "lm"], self.moses.binarise),
            }
            needs, action = actions[step]
            for earlier in needs:
                self.peer(earlier)
            self.peer_costs[step] = fastest(action, repeats)
        return self.peer_costs.get(step)

    def bleu(self, path, name):
        references = [lines_of(self.folder / f"{name}.fr")]
        return sacrebleu.corpus_bleu(lines_of(path), references, tokenize="none", force=True).score

    @cached_property
    def workflow(self):
        """The cost of a run from text to a tuned baseline, whose models later stages use."""
        corpus = {"train": "train", "dev": "val", "test": HELD_OUT[1], "tokenized": True}
        config = {"corpus": corpus, "align": ALIGNER, "systems": ["baseline"], "tune": {"runs": 1}}
        (self.folder / "config.yaml").write_text(json.dumps(config))
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        return self.ours(f"run config.yaml results/systems/baseline --cores {self.threads}", threads=False)

    @cached_property
    def moses_rounds(self):
        self.peer("binarise")
        return [(cost, self.bleu(path, "val"), weights) for cost, path, weights in self.moses.tune(10)]

    def start(self):
        print_row("`--help`", fastest(lambda: self.ours("--help", threads=False), self.repeats))
        _ = self.workflow
        print_row(
            "First line of `translate`", self.best("translate results/systems/baseline < <(head -1 val.en)")
        )
        with tempfile.TemporaryDirectory() as cache:
            print_row(
                "Compiling every kernel",
                run(f"{PHRASELOOM} compile", self.folder, {"NUMBA_CACHE_DIR": cache}),
            )

    def align(self):
        print_row("Links", self.best(ALIGN), self.peer("align", self.repeats))

    def tables(self):
        self.ours(ALIGN)
        ours = self.best("extract train.en train.fr links -o table.parquet")
        print_row("Phrase and reordering tables", ours, self.peer("tables"))

    def lm(self):
        lines = lines_of(self.folder / "train.fr")
        write_lines(self.folder / "large.fr", similar_text(lines, 10 * len(lines)))
        ours = self.best("lm large.fr --order 5 -o large.arpa")
        peer = self.moses and fastest(
            lambda: self.moses.language_model("../large.fr", "large.arpa"), self.repeats
        )
        print_row("5-gram model, 10x text", ours, peer, "ARPA out")

    def decode(self):
        """With the peers, both decoders use Moses's tables and its first weights."""
        distinct = [line for name in HELD_OUT for line in lines_of(self.folder / f"{name}.en")]
        write_lines(self.folder / "input", islice(cycle(distinct), 10_000))
        write_lines(self.folder / "distinct", distinct)
        if not self.moses:
            _ = self.workflow
            return print_row(
                "Decoding 10,000 sentences", self.best("translate results/systems/baseline <input >out")
            )
        self.peer("binarise")
        self.moses.write_ini("text.ini", TEXT_MODELS, FIRST_WEIGHTS)
        shutil.rmtree(self.folder / "packed", ignore_errors=True)
        self.ours("pack moses/text.ini -o packed", threads=False)
        ours = self.best("translate packed < input > out")
        peer = fastest(lambda: self.moses.decode(FIRST_WEIGHTS, "../input", "out"), min(self.repeats, 2))
        self.ours("translate packed --nbest 1 --nbest-file best < distinct > out")
        self.moses.decode(FIRST_WEIGHTS, "../distinct", "out", "-n-best-list best 1")
        scores = mean_model_score(self.folder / "best"), mean_model_score(self.moses.folder / "best")
        print_row(
            "Decoding 10,000 sentences", ours, peer, "mean model score {:.4f}; Moses2 {:.4f}".format(*scores)
        )

    def _tune(self, settings):
        models = "results/corpus results/work/index/baseline results/language_model"
        cost = self.ours(f"tune {models} --settings '{json.dumps(settings)}' -o run.json")
        return cost, json.loads((self.folder / "run.json").read_text())["history"]

    def tune(self):
        _ = self.workflow
        for name in "mira", "mert":
            ours, history = self._tune({"optimizer": name})
            stage, note = f"One tuning run, {name.upper()}", f"dev BLEU {max(history):.2f}"
            if not self.moses:
                print_row(stage, ours, note=note)
                continue
            rounds = self.moses_rounds
            reached = max(bleu for _, bleu, _ in rounds)
            print_row(stage, ours, rounds[-1][0], f"{note}; Moses's MERT {reached:.2f}")
            goal = min(reached, max(history))
            peer = next(cost for cost, bleu, _ in rounds if bleu >= goal)
            needed = next(n for n, bleu in enumerate(history) if bleu >= goal)
            ours, _ = self._tune({"optimizer": name, "rounds": needed})
            print_row("  to the same dev BLEU", ours, peer, f"each stopped on first reaching {goal:.2f}")

    def chain(self):
        ours, test = self.workflow, HELD_OUT[1]
        note = f"test BLEU {self.bleu(self.folder / 'results/systems/baseline/test.txt', test):.2f}"
        peer = None
        if self.moses:
            weights = max(self.moses_rounds, key=lambda round_: round_[1])[2]
            peer = sum(self.peer_costs.values(), Cost()) + self.moses_rounds[-1][0]
            peer += self.moses.decode(weights, f"../{test}.en", "test")
            note += f"; Moses {self.bleu(self.moses.folder / 'test', test):.2f}"
        print_row("Text to tuned baseline", ours, peer, note)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "stages", nargs="*", metavar="STAGE", help=f"any of: {', '.join(STAGES)}; default: all"
    )
    parser.add_argument("--peers", type=Path, help="a folder with the programs named in peers.py")
    parser.add_argument("--data", type=Path, default=Path("../shared/data/multi30k/tok"))
    parser.add_argument("--work", type=Path, help="a folder to keep the files in; default: a temporary one")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="short steps count their fastest of this many")
    options = parser.parse_args()
    if unknown := set(options.stages) - set(STAGES):
        parser.error(f"no such stage: {', '.join(unknown)}")
    if not options.data.is_dir():
        return print(
            f"Skipped: Multi30k's tokenised text is not in {options.data}. Name its folder with --data."
        )
    if not options.peers:
        print("No --peers folder was given, so these are phraseloom's figures alone.\n")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.work or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(options, folder)
        print_header()
        for stage in options.stages or STAGES:
            getattr(bench, stage)()


if __name__ == "__main__":
    main()
