"""What the workflow's scores leave out about `pretrained`: the model alone, markup, terms and speed.

python benchmarks/pretrained.py RESULTS [--set NAME] [--glossary FILE] [--against WORKFLOW_FOLDER ITS_RESULTS]

RESULTS needs a test set of its own: the memory answers one that was held out of training.
"""

import argparse
import random
import re
import runpy
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import regex
import sacrebleu
from measure import PHRASELOOM, run

from phraseloom import Segment, Translator
from phraseloom.corpus.folder import read_set
from phraseloom.decode.features import DRAFTED, UNKNOWN_PENALTY
from phraseloom.pretrained.model import load_model
from phraseloom.pretrained.plain import Request
from phraseloom.text.placeholders import PLACEHOLDER, TAG
from phraseloom.translate.engine import Tuning

MARKUP = runpy.run_path(Path(__file__).parents[1] / "tests/systems/random_markup.py")


def bare(results, lines):
    """The model in a short script: each placeholder or tag becomes a name such as X1, and is put back."""
    pattern, requests, spans = regex.compile(f"{TAG}|{PLACEHOLDER}", regex.V1), [], []
    for line in lines:
        spans.append(dict(enumerate(pattern.findall(line), 1)))
        numbers = iter(spans[-1])
        requests.append(Request(pattern.sub(lambda _, numbers=numbers: f"X{next(numbers)}", line)))
    found = load_model(results / "models/pretrained", 2).translate(requests)
    return [
        re.sub(r"X(\d+)", lambda one, own=own: own.get(int(one[1]), ""), next(iter(some), line))
        for some, own, line in zip(found, spans, lines, strict=True)
    ]


def first_drafts(system, lines):
    """The model with our markup, casing and checks: its first sound draft, or else the table."""
    engine = system.engine
    weights = {DRAFTED: [1e4], "pretrained": [1], UNKNOWN_PENALTY: [0]}
    alone = replace(
        engine, models=replace(engine.models, memory=None), tuning=Tuning(engine.tuning.weights, weights)
    )
    return [best.text for best, *_ in alone.translate(list(map(Segment, lines)))]


def quality(results, system, content):
    def show(name, lines):
        chrf, bleu = (
            f(lines, content.references).score for f in (sacrebleu.corpus_chrf, sacrebleu.corpus_bleu)
        )
        print(f"{name}: chrF {chrf:.2f}, BLEU {bleu:.2f}", flush=True)

    show("The model in a short script", bare(results, content.source))
    show("The model with our markup and checks", first_drafts(system, content.source))
    found = list(system.segments(content.segments()))
    show("The system", [one.text for one in found])
    drafted = system.engine.layout.starts[DRAFTED]
    kinds = Counter("a draft as it stands" if one.features[drafted] else one.origin for one in found)
    print(f"Its translations: {dict(kinds.most_common())}")


def markup(system, lines):
    rng, plain = (
        random.Random(1),
        [line.rstrip(".") for line in lines if re.fullmatch(r"[A-Za-z ,]+\.?", line)],
    )
    cases = [MARKUP["marked_up"](line.split(), rng) for line in plain]
    found = system.segments(Segment(text) for text, _ in cases)
    faults = [
        MARKUP["fault"](text, one.text, parents) for (text, parents), one in zip(cases, found, strict=True)
    ]
    print(f"Random markup: {sum(map(bool, faults))} faults in {len(cases):,} strings")


def terms(system, lines):
    having = [
        line
        for line, one in zip(lines, system.engine.read(map(Segment, lines)), strict=True)
        if one.tasks[0].terms
    ]
    found = [best for best, *_ in system.nbest(having)]
    drafted = sum(bool(one.features[system.engine.layout.starts[DRAFTED]]) for one in found)
    missing = sum("term" in one.flags for one in found)
    print(f"Glossary: {missing} of {len(having):,} strings lack a term; {drafted:,} are drafts as they stand")


def speed(lines, threads, *versions):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "in").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        Path(scratch, "warming").write_text(f"{lines[0]}\n", encoding="utf-8")
        for name, environment, results in versions:
            command = f"{PHRASELOOM} translate {results.resolve()}/systems/pretrained --threads {threads}"
            _, cost = (run(f"{command} < {file} > out", scratch, environment) for file in ("warming", "in"))
            print(
                f"{name}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB, "
                f"{len(lines) / cost.cpu_seconds:.1f} strings for a CPU second",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("--set", default="test")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--glossary", type=Path)
    parser.add_argument(
        "--against", type=Path, nargs=2, help="Only time it, beside another commit's code and results."
    )
    options = parser.parse_args()
    content, place = read_set(options.results / "corpus", options.set), options.results / "systems/pretrained"
    if options.against:
        other = "The other", {"PYTHONPATH": str(options.against[0].resolve())}, options.against[1]
        return speed(content.source, options.threads, ("This commit", {}, options.results), other)
    system = Translator(place, options.threads, as_scored=True)
    quality(options.results, system, content)
    markup(system, content.source)
    if options.glossary:
        terms(Translator(place, options.threads, options.glossary), content.source)


if __name__ == "__main__":
    main()
