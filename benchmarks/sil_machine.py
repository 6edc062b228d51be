"""SIL Machine's phrase-based engine, with Thot's HMM and the settings that it ships for a new model.

`releases.py` runs this with the Python of an environment that has `sil-machine[thot]`.

    python sil_machine.py train MODEL SOURCES TARGETS
    python sil_machine.py translate MODEL < SOURCES
"""

import shutil
import sys
from pathlib import Path

import machine
from machine.corpora import TextFileTextCorpus
from machine.tokenization import LatinWordDetokenizer, LatinWordTokenizer
from machine.translation import UnigramTruecaser, UnigramTruecaserTrainer
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer

NEW_MODEL = Path(machine.__file__).parent / "jobs/thot/thot-new-model"
TOKENIZER = LatinWordTokenizer()
TEXT = {
    "source_tokenizer": TOKENIZER,
    "target_tokenizer": TOKENIZER,
    "lowercase_source": True,
    "lowercase_target": True,
}


def train(model, sources, targets):
    shutil.copytree(NEW_MODEL, model, dirs_exist_ok=True)
    sources, targets = TextFileTextCorpus(sources), TextFileTextCorpus(targets)
    for trainer in (
        ThotSmtModelTrainer("hmm", sources.align_rows(targets), model / "smt.cfg", **TEXT),
        UnigramTruecaserTrainer(model / "cases", targets, tokenizer=TOKENIZER),
    ):
        with trainer:
            trainer.train()
            trainer.save()


def translate(model):
    writing = {"target_detokenizer": LatinWordDetokenizer(), "truecaser": UnigramTruecaser(model / "cases")}
    with ThotSmtModel("hmm", model / "smt.cfg", **TEXT, **writing) as engine:
        for result in engine.translate_batch([line.strip() for line in sys.stdin]):
            print(result.translation)


if __name__ == "__main__":
    command, model, *files = sys.argv[1:]
    {"train": train, "translate": translate}[command](Path(model), *files)
