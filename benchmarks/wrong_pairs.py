"""How well each score finds the phrase pairs that only mismatched sentences produce.

A tenth of Multi30k's training targets are shuffled among themselves. A pair is wrong if the other sentences,
under the same links, do not give it. The area under the ROC curve is the chance that a wrong pair scores
below a right one. It is given for the whole table, and for the pairs that a glossary would consider.

    python benchmarks/wrong_pairs.py FOLDER
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from measure import PHRASELOOM, run
from scipy.stats import rankdata

from phraseloom.glossary.plausibility import plausibility
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.glossary.significance import significance
from phraseloom.neural.data.sources import words_in
from phraseloom.planning.config.resolve import resolve
from phraseloom.rescoring.proposal_columns import pair_keys
from phraseloom.text.lines import read_lines


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def build(data, folder, preset):
    sources, targets = (
        np.array(list(read_lines(data / f"train.{side}.gz")), object) for side in ("en", "fr")
    )
    shuffled = np.random.default_rng(1).choice(len(sources), len(sources) // 10, replace=False)
    targets[shuffled] = targets[np.roll(shuffled, 1)]
    write_lines(folder / "all.en", sources)
    write_lines(folder / "all.fr", targets)
    run(f"{PHRASELOOM} align all.en all.fr -o all.links", folder)
    for kind in "en", "fr", "links":
        write_lines(
            folder / f"right.{kind}",
            np.delete(np.array(list(read_lines(folder / f"all.{kind}")), object), shuffled),
        )
    for name in "all", "right":
        run(f"{PHRASELOOM} extract {name}.en {name}.fr {name}.links -o {name}.parquet", folder)
    longer = {"steps": 1900} if preset == "demo" else {}  # as in configs/ablations.yaml
    settings = json.dumps(resolve({"preset": preset, "rnn": longer})["rnn"])
    run(f"{PHRASELOOM} train rnn all.parquet --settings '{settings}' -o rnn", folder)
    run(f"{PHRASELOOM} rescore all.parquet rnn -o scored.parquet", folder)


def scores_of(table):
    column = {name: table[name].to_numpy() for name in table.column_names[2:]}
    sources, targets = words_in(table["source"]), words_in(table["target"])
    counts, which = np.unique(
        [column[name] for name in ("count", "source_count", "target_count")], axis=1, return_inverse=True
    )
    total = int(column["count"].sum())
    lexical = np.array([column["lex_source_given_target"], column["lex_target_given_source"]])
    return {
        "count": column["count"],
        "significance": np.array([significance(*each, total) for each in counts.T.tolist()])[which],
        "p(target given source)": column["p_target_given_source"],
        "p(source given target)": column["p_source_given_target"],
        "lex(target given source), per word": np.log(lexical[1]) / targets,
        "lex(source given target), per word": np.log(lexical[0]) / sources,
        "both lexical scores, per word": plausibility(sources, targets, lexical, None),
        "rnn": column["rnn"],
        "rnn, per word": plausibility(sources, targets, None, column["rnn"]),
        "both lexical scores and rnn, per word": plausibility(sources, targets, lexical, column["rnn"]),
    }


def area(scores, wrong):
    right = np.count_nonzero(~wrong)
    return (rankdata(scores)[~wrong].sum() - right * (right + 1) / 2) / (right * wrong.sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="For the tables and the network, which are made if absent.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data/multi30k/tok"))
    parser.add_argument("--preset", default="demo")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if not (options.folder / "scored.parquet").exists():
        build(options.data, options.folder, options.preset)
    table, right = (pq.read_table(options.folder / f"{name}.parquet") for name in ("scored", "right"))
    wrong = ~pc.is_in(*(pair_keys(each["source"], each["target"]) for each in (table, right))).to_numpy()
    least = np.minimum(
        *(table[name].to_numpy() for name in ("p_target_given_source", "p_source_given_target"))
    )
    considered = (least >= GlossarySettings.min_probability) & (
        words_in(table["source"]) <= GlossarySettings.max_words
    )
    twice = considered & (table["count"].to_numpy() >= GlossarySettings.min_count)
    parts = {
        "Whole table": np.ones_like(wrong),
        "Glossary's, seen once or more": considered,
    }
    print(f"Of the glossary's {twice.sum():,} candidates seen twice, {wrong[twice].sum()} are wrong.\n")
    print(f"| Score | {' | '.join(parts)} |\n" + "| --- " * (len(parts) + 1) + "|")
    print("| Wrong pairs |", *(f"{wrong[part].sum():,} of {part.sum():,} |" for part in parts.values()))
    for name, scores in scores_of(table).items():
        print(f"| {name} |", *(f"{area(scores[part], wrong[part]):.3f} |" for part in parts.values()))


if __name__ == "__main__":
    main()
