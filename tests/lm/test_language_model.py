import math
import random

import numpy as np
import pytest

from phraseloom.errors import UserError
from phraseloom.ids.vocabulary import Text, read_text
from phraseloom.lm.model import LanguageModel
from phraseloom.lm.selection import cross_entropy_difference
from phraseloom.lm.settings import LanguageModelSettings
from phraseloom.lm.stage import language_model
from phraseloom.text.lines import read_lines


def arpa_entries(path):
    rows = (line.split("\t") for line in read_lines(path) if "\t" in line)
    return {tuple(row[1].split(" ")): (float(row[0]), float(row[2]) if row[2:] else 0.0) for row in rows}


def backed_off(entries, ngram):
    if ngram in entries:
        return entries[ngram][0]
    return entries.get(ngram[:-1], (0, 0))[1] + backed_off(entries, ngram[1:])


def plain_score(entries, order, line):
    words = ("<s>", *(word if (word,) in entries else "<unk>" for word in line.split()), "</s>")
    return sum(backed_off(entries, words[max(end - order, 0) : end]) for end in range(2, len(words) + 1))


def random_lines(seed, count, words="aaabbcdefg"):
    rng = random.Random(seed)
    return [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(count)]


@pytest.fixture
def estimated(tmp_path, write_lines):
    def estimate(lines, order, name="lm.arpa", **options):
        language_model(
            write_lines(tmp_path / "text", lines), tmp_path / name, LanguageModelSettings(order), **options
        )
        return tmp_path / name

    return estimate


def test_the_model_is_that_of_lmplz(reference, phraseloom, tmp_path):
    phraseloom("lm", reference / "train.fr.gz", "--order", 5, "-o", tmp_path / "lm.arpa")
    ours, theirs = arpa_entries(tmp_path / "lm.arpa"), arpa_entries(reference / "lm.arpa.gz")
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[ngram] for ngram in theirs], list(theirs.values()), atol=1e-5)


def test_queries_are_those_of_kenlm(reference):
    scores = LanguageModel.load(reference / "lm.arpa.gz").score(read_text(reference / "input.fr"))
    np.testing.assert_allclose(scores / math.log(10), np.loadtxt(reference / "input.fr.log10"), atol=1e-4)


@pytest.mark.parametrize(("order", "sentences"), [(1, 50), (2, 3), (3, 80), (5, 300), (12, 2)])
def test_every_context_sums_to_one(estimated, order, sentences):
    entries = arpa_entries(estimated(random_lines(order, sentences), order))
    words = [ngram for ngram in entries if len(ngram) == 1 and ngram != ("<s>",)]
    for context in [(), *(ngram for ngram in entries if len(ngram) < order)][::3]:
        assert sum(10 ** backed_off(entries, context + word) for word in words) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_pruned_model_backs_off_by_the_book(estimated, tmp_path, write_lines, seed):
    rng = random.Random(seed)
    entries = arpa_entries(estimated(random_lines(seed, 200), 4))
    entries = {ngram: values for ngram, values in entries.items() if len(ngram) == 1 or rng.random() < 0.5}
    sections = [[ngram for ngram in entries if len(ngram) == length] for length in range(1, 5)]
    lines = ["a comment", "\\data\\", *(f"ngram {n}={len(section)}" for n, section in enumerate(sections, 1))]
    for length, section in enumerate(sections, 1):
        rng.shuffle(section)
        lines += ["", f"\\{length}-grams:"]
        lines += [f"{entries[g][0]} {' '.join(g)}\t{entries[g][1] or ''}\r" for g in section]
    model = LanguageModel.load(write_lines(tmp_path / "pruned.arpa", [*lines, "\\end\\"]))
    tests = random_lines(seed + 9, 100, "aabcdefgz")
    expected = [plain_score(entries, 4, line) * math.log(10) for line in tests]
    np.testing.assert_allclose(model.score(Text.from_lines(tests)), expected, atol=1e-4)


def test_reserved_spellings_are_ordinary_words(estimated):
    words = ["<s>", "</s>", "<unk>", "|||", "&", "&apos;", "a"]
    lines, plain = random_lines(1, 100, words), random_lines(1, 100, "bcdefgh")
    expected = LanguageModel.load(estimated(plain, 3)).score(Text.from_lines(plain))
    for path in estimated(lines, 3, "mapped", mapped=True), estimated(lines, 3):
        np.testing.assert_allclose(
            LanguageModel.load(path).score(Text.from_lines(lines)), expected, atol=1e-4
        )


def test_threads_do_not_change_the_file(estimated):
    lines = random_lines(2, 300)
    assert (
        estimated(lines, 4, "one", threads=1).read_bytes()
        == estimated(lines, 4, "two", threads=2).read_bytes()
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.rindex("\n", 0, len(text) // 2) + 1], "ends before"),
        (lambda text: text.replace("\\data\\", ""), "expected '.data"),
        (lambda text: text.replace("\n0\t<s>", "\nzero\t<s>"), "line 7: 'zero' is not a number"),
        (lambda text: text.replace("\ta b\n", "\ta q\n"), "not among the 1-grams"),
    ],
)
def test_a_damaged_arpa_file_is_refused(estimated, damage, message):
    path = estimated(random_lines(1, 100), 2)
    path.write_text(damage(path.read_text()))
    with pytest.raises(UserError, match=message):
        LanguageModel.load(path)


def test_selection_finds_the_domain(toy_pairs):
    wanted = [source for source, _ in toy_pairs(100, seed=1)]
    shuffled = [" ".join(random.Random(line).sample(line.split(), len(line.split()))) for line in wanted * 3]
    domain = Text.from_lines(source for source, _ in toy_pairs(100, seed=2))
    kept = cross_entropy_difference(Text.from_lines(wanted + shuffled), domain, 3, seed=1).argsort()[:100]
    assert (kept < 100).sum() >= 85  # chance would give 25
