"""Training `baseline` on the old releases' catalogues and translating the new strings, beside SIL Machine.

Each is a whole process on one thread. PYTHON belongs to an environment that has `sil-machine[thot]`.

    python benchmarks/releases.py FOLDER [--peer PYTHON]
"""

import argparse
import json
import shlex
import shutil
from pathlib import Path

from measure import PHRASELOOM, least_cpu, run
from sacrebleu import corpus_chrf

from phraseloom import read_pairs
from phraseloom.text.lines import read_lines

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def write_text(release, folder):
    """The catalogues' pairs as lines, which is how the peer reads them, and the test set."""
    for name in "old", "test":
        sides = zip(*read_pairs(release / name, "en", release.name), strict=True)
        for side, texts in zip(("source", "target"), sides, strict=True):
            lines = (" ".join(text.split()) + "\n" for text in texts)
            (folder / f"{name}.{side}").write_text("".join(lines), "utf-8")


def ours(release, folder):
    corpus = {"train": str(release / "old"), "test": str(release / "test")}
    config = {"source": "en", "target": release.name, "corpus": corpus, "systems": ["baseline"]}
    (folder / "config.yaml").write_text(json.dumps(config))
    shutil.rmtree(folder / "results", ignore_errors=True)
    run(f"{PHRASELOOM} compile", folder)
    system = "results/systems/baseline"
    return f"{PHRASELOOM} run config.yaml {system} --cores 1", f"{PHRASELOOM} translate {system} --threads 1"


def peers(python):
    script = shlex.join([str(python.absolute()), str(Path(__file__).resolve().with_name("sil_machine.py"))])
    return f"{script} train sil old.source old.target", f"{script} translate sil"


def print_row(name, folder, train, translate, repeats):
    training = run(train, folder, ONE_THREAD)
    translating = least_cpu(f"{translate} < test.source > out", folder, ONE_THREAD, repeats)
    found, references = (list(read_lines(folder / file)) for file in ("out", "test.target"))
    print(
        f"| {name} | {training.cpu_seconds:.1f} | {translating.cpu_seconds:.2f} |",
        f"{len(found) / translating.cpu_seconds:.0f} | {corpus_chrf(found, [references]).score:.1f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/releases/de"))
    parser.add_argument("--peer", type=Path, metavar="PYTHON")
    options = parser.parse_args()
    release, folder = options.data.resolve(), options.folder
    folder.mkdir(parents=True, exist_ok=True)
    write_text(release, folder)
    print("| | Training, CPU s | Translating, CPU s | Sentences a CPU second | chrF |\n" + "| --- " * 5 + "|")
    print_row("`baseline`", folder, *ours(release, folder), repeats=3)
    if options.peer:
        print_row("SIL Machine", folder, *peers(options.peer), repeats=1)


if __name__ == "__main__":
    main()
