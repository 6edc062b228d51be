"""The Moses chain, driven as its own scripts drive it, from a folder of its programs."""

import os
import sys
from pathlib import Path

from measure import Cost, run

ALIGNERS = "fast_align", "atools"
PROGRAMS = [
    *ALIGNERS,
    *("extract-lex", "extract", "score", "consolidate", "lexical-reordering-score"),
    *("lmplz", "build_binary", "CreateProbingPT", "moses2", "extractor", "mert"),
]
FIRST_WEIGHTS = {
    "WordPenalty0": [-1],
    "PhrasePenalty0": [0.2],
    "TranslationModel0": [0.2] * 4,
    "LexicalReordering0": [0.3] * 6,
    "Distortion0": [0.3],
    "LM0": [0.5],
}
_TABLE = "name=TranslationModel0 num-features=4 input-factor=0 output-factor=0"
_REORDERING = (
    "LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff "
    "input-factor=0 output-factor=0"
)
TEXT_MODELS = [
    f"PhraseDictionaryMemory {_TABLE} path=phrase-table.gz",
    f"{_REORDERING} path=reordering.wbe-msd-bidirectional-fe.gz",
    "KENLM name=LM0 factor=0 order=5 path=lm.arpa",
]
BINARY_MODELS = [
    f"ProbingPT {_TABLE} path=probing",
    f"{_REORDERING} property-index=0",
    "KENLM name=LM0 factor=0 order=5 path=lm.binary",
]


class Moses:
    """Each step works in `folder`, whose parent holds the text, and returns its cost."""

    def __init__(self, programs, folder, threads, needed=PROGRAMS):
        if missing := [name for name in needed if not (programs / name).exists()]:
            sys.exit(f"{programs} lacks {', '.join(missing)}.")
        self.folder, self.threads = Path(folder), threads
        self.folder.mkdir(exist_ok=True)
        path = f"{programs.resolve()}:{os.environ['PATH']}"
        self.environment = {"PATH": path, "LC_ALL": "C", "OMP_NUM_THREADS": str(threads)}

    def run(self, script):
        return run(script, self.folder, self.environment)

    def align(self):
        self.run("paste ../train.en ../train.fr | sed 's/\\t/ ||| /' > pairs")
        return self.run(
            "fast_align -i pairs -d -o -v > forward; fast_align -i pairs -d -o -v -r > reverse;"
            "atools -i forward -j reverse -c grow-diag-final-and > links"
        )

    def tables(self):
        """Independent steps run side by side, as under `train-model.perl -parallel`."""
        sort = f"sort -S 200M --parallel {self.threads}"
        return self.run(f"""
            extract-lex ../train.fr ../train.en links lex.e2f lex.f2e & first=$!
            extract ../train.fr ../train.en links pairs 7 orientation --model wbe-msd; wait $first
            ({sort} pairs.inv > inverse; score inverse lex.e2f half.e2f --Inverse
            {sort} half.e2f > half.sorted) & first=$!
            {sort} pairs > direct; score direct lex.f2e half.f2e; wait $first
            (consolidate half.f2e half.sorted /dev/stdout | gzip > phrase-table.gz) & first=$!
            {sort} pairs.o > turns
            lexical-reordering-score turns 0.5 reordering. --model "wbe msd wbe-msd-bidirectional-fe"
            wait $first
        """)

    def language_model(self, text, output):
        return self.run(f"lmplz -o 5 -S 1G -T . --discount_fallback < {text} > {output}")

    def binarise(self):
        """The probing table, with the reordering scores inside it, and KenLM's binary model."""
        merge = r"""awk -F'\t' '{n = split($2, r, / \|\|\| /); print $1 " {{LexRO " r[n] "}}"}'"""
        return self.run(f"""
            build_binary lm.arpa lm.binary; rm -rf probing
            paste <(zcat phrase-table.gz) <(zcat reordering.wbe-msd-bidirectional-fe.gz) | {merge} > merged
            CreateProbingPT --num-scores 4 --num-lex-scores 6 --log-prob \\
                --input-pt merged --output-dir probing
        """)

    def write_ini(self, name, models, weights):
        sections = {
            "input-factors": [0],
            "mapping": ["0 T 0"],
            "distortion-limit": [6],
            "search-algorithm": [1],
            "cube-pruning-pop-limit": [400],
            "feature": ["UnknownWordPenalty", "WordPenalty", "PhrasePenalty", "Distortion", *models],
            "weight": [
                "UnknownWordPenalty0= 1",
                *(f"{n}= {' '.join(map(str, w))}" for n, w in weights.items()),
            ],
        }
        lines = [str(line) for section, body in sections.items() for line in (f"[{section}]", *body, "")]
        (self.folder / name).write_text("\n".join(lines))

    def decode(self, weights, source, output, options=""):
        self.write_ini("binary.ini", BINARY_MODELS, weights)
        return self.run(f"moses2 -f binary.ini -threads {self.threads} {options} < {source} > {output}")

    def _optimise(self, round_, weights):
        """One call of extractor and mert, with the settings of `mert-moses.pl`."""
        with (self.folder / "nbest").open() as lists:
            order = [word[:-1] for word in lists.readline().split("|||")[2].split() if word.endswith("=")]
        values = [value for name in order for value in weights[name]]
        scale = sum(map(abs, values))
        start = [" ".join(str(value / scale) for value in values), "0 " * len(values), "1 " * len(values)]
        (self.folder / "start").write_text("\n".join(start) + "\n")
        features, scores = (
            ",".join(f"{kind}.{n}" for n in range(round_ + 1)) for kind in ("features", "scores")
        )
        cost = self.run(f"""
            extractor --scconfig case:true --scfile scores.{round_} --ffile features.{round_} \
                -r ../val.fr -n nbest
            mert -d {len(values)} --scconfig case:true --ffile {features} --scfile {scores} --ifile start \
                -n 20 -r {round_ + 1} --threads {self.threads}
        """)
        found = iter(map(float, (self.folder / "weights.txt").read_text().split()))
        return cost, {name: [next(found) for _ in weights[name]] for name in order}

    def tune(self, rounds):
        """After each decoding of the dev set: the cost so far, the translations' file, and the weights."""
        total, weights = Cost(), FIRST_WEIGHTS
        for round_ in range(rounds + 1):
            total += self.decode(weights, "../val.en", f"dev.{round_}", "-n-best-list nbest 100 distinct")
            yield total, self.folder / f"dev.{round_}", weights
            if round_ < rounds:
                cost, found = self._optimise(round_, weights)
                total += cost
                if all(
                    abs(a - b) < 1e-5
                    for name in found
                    for a, b in zip(found[name], weights[name], strict=True)
                ):
                    return
                weights = found
