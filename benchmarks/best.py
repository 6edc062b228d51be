"""What the workflow's scores leave out about `best`: its speed, `table_only`, and the attention model alone.

python benchmarks/best.py RESULTS [--set NAME] [--against WORKFLOW_FOLDER ITS_RESULTS]

It needs test sets of their own, as Multi30k has: the memory answers those that were held out of training.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import sacrebleu
from measure import PHRASELOOM, fastest, run

from phraseloom.corpus.folder import read_set, set_names
from phraseloom.decode.settings import DecodeSettings
from phraseloom.evaluate.metrics import bleu_tokenizer
from phraseloom.neural.run.translate import own_translations
from phraseloom.scorers import load_scorer
from phraseloom.text.casing import restore_case
from phraseloom.text.pipeline import TextPipeline


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("--set", help="The set to translate; by default the first test set.")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--against", type=Path, nargs=2, help="Another commit's code, and what it trained.")
    options = parser.parse_args()
    corpus = options.results / "corpus"
    pipeline, sets = (
        TextPipeline.load(corpus / "pipeline.json"),
        {n: read_set(corpus, n) for n in set_names(corpus)},
    )

    def bleu(lines, content):
        tokenizer = bleu_tokenizer(pipeline.target, content.references[0], pipeline.tokenized)
        return sacrebleu.corpus_bleu(lines, content.references, tokenize=tokenizer, force=True).score

    def written(tokens, source):
        if pipeline.truecasers:
            tokens = restore_case(tokens, pipeline.tokenize(source, "source"), pipeline.truecasers)
        return pipeline.join(tokens)

    attention = load_scorer(options.results / "models/attention", options.threads)
    for name, content in sets.items():
        lists = own_translations(attention, content.source_tokens, DecodeSettings.own_size)
        lines = [
            written(" ".join(found[:1]).split(), source)
            for found, source in zip(lists, content.source, strict=True)
        ]
        print(f"The attention model alone, {name}: BLEU {bleu(lines, content):.2f}")

    trials = [
        ("translate", options.results, "{}", {}),
        ("translate with table_only", options.results, '{"table_only": true}', {}),
    ]
    if options.against:
        code, results = options.against
        trials.append(("The other commit", results, "{}", {"PYTHONPATH": str(code.resolve())}))
    name = options.set or list(sets)[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source").write_text(
            "".join(f"{line}\n" for line in sets[name].source), encoding="utf-8"
        )
        for label, results, settings, environment in trials:
            system = results.resolve() / "systems/best"
            command = f"{PHRASELOOM} translate '{system}' --threads {options.threads} --settings '{settings}'"
            cost = fastest(partial(run, f"{command} < source > output", folder, environment), 2)
            lines = Path(folder, "output").read_text(encoding="utf-8").split("\n")[:-1]
            speed = f"{len(lines) / cost.seconds:.1f} sentences a second, {cost.megabytes:.0f} MB"
            print(f"{label}, {name}: BLEU {bleu(lines, sets[name]):.2f}, {speed}")


if __name__ == "__main__":
    main()
