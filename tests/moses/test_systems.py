import math

import numpy as np
import pytest

from phraseloom import Translator, pack
from phraseloom.errors import UserError
from phraseloom.moses.ini import read_ini
from phraseloom.moses.nbest import read_nbest

INI = """# A comment
[distortion-limit]
0
[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=Table num-features=1 path=table input-factor=0 output-factor=0
[weight]
WordPenalty0= -1
Table= 2
"""


@pytest.fixture
def ini(tmp_path, write_lines):
    write_lines(tmp_path / "table", ["a ||| x ||| 0.5", "a ||| y y ||| 0.25", "&#124; ||| bar ||| 1"])
    return write_lines(tmp_path / "moses.ini", [INI])


def test_the_decoder_matches_moses2(reference, phraseloom, tmp_path):
    source = (reference / "input.en").read_text(encoding="utf-8")
    done = phraseloom(
        "translate", reference / "moses.ini", "--nbest", 10, "--nbest-file", tmp_path / "n", stdin=source
    )
    ours, theirs = (list(read_nbest(path)) for path in (tmp_path / "n", reference / "output.nbest.gz"))
    best = [{entry.sentence: entry for entry in reversed(entries)} for entries in (ours, theirs)]
    assert done.stdout.splitlines() == [best[0][n].translation for n in range(100)]
    assert sum(best[0][n].total > best[1][n].total - 2e-3 for n in range(100)) >= 99

    listed = {(entry.sentence, entry.translation): entry for entry in ours}
    pairs = [(listed.get((entry.sentence, entry.translation)), entry) for entry in theirs]
    same = [(mine, other) for mine, other in pairs if mine and abs(mine.total - other.total) < 6e-4]
    assert len(same) > 0.9 * len(theirs)
    for mine, other in same:
        assert list(mine.features) == list(other.features)
        values = [np.concatenate(list(entry.features.values())) for entry in (mine, other)]
        np.testing.assert_allclose(*values, atol=2e-3)


def test_a_worked_example(ini, phraseloom, tmp_path):
    done = phraseloom("translate", ini, "--nbest", 5, "--nbest-file", tmp_path / "n", stdin="a | new\n\n")
    assert done.stdout == "x bar new\n\n"
    first, second, empty = read_nbest(tmp_path / "n")
    assert first.features == {"WordPenalty0": [-3], "Table": [pytest.approx(math.log(0.5))]}
    assert first.total == pytest.approx(3 + 2 * math.log(0.5) - 100)
    assert (second.translation, empty.sentence, empty.translation) == ("y y bar new", 1, "")


@pytest.mark.parametrize(
    ("flags", "pop_limit", "distortion_limit", "table_limit"),
    [
        ("[s] 50 [dl] 4 [th] all [v] 0", 500, 4, 20),
        ("[search-algorithm] 1 [cbp] 70 [s] 0 [ttl] 5 [-threads] 8", 70, 0, 5),
        ("[stack] 0", 100_000, 0, 20),
    ],
)
def test_the_flags_that_mert_moses_appends(ini, flags, pop_limit, distortion_limit, table_limit):
    ini.write_text("\n".join([INI, *flags.split()]))
    settings = read_ini(ini).settings
    assert (settings.pop_limit, settings.distortion_limit) == (pop_limit, distortion_limit)
    assert settings.table_limit == table_limit
    assert Translator(ini).translate(["a"]) == ["x"]


def test_a_packed_ini_needs_none_of_its_files(ini, tmp_path):
    pack(ini, tmp_path / "packed")
    (tmp_path / "table").unlink()
    assert Translator(tmp_path / "packed").translate(["a |"]) == ["x bar"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "WordPenalty\nPh",
            "OpSequenceModel path=x\nPh",
            "line 6: the feature OpSequenceModel is not supported",
        ),
        (
            "[weight]",
            "PhraseDictionaryMemory name=Two path=table\n[weight]",
            "a second PhraseDictionaryMemory .Two",
        ),
        ("[weight]", "LexicalReordering type=hier-mslr-bidirectional-fe\n[weight]", "hier-mslr"),
        ("[weight]", "[drop-unknown]\n[weight]", "section .drop-unknown"),
        ("[weight]", "[du]\n[weight]", "section .du"),
        ("[weight]", "[s]\n-1\n[weight]", "line 9: stack must be at least 0"),
        ("[weight]", "[cbp]\n0\n[weight]", "cube-pruning-pop-limit must be at least 1"),
        ("output-factor=0", "output-factor=0,1", "output-factor '0,1'"),
        ("output-factor=0", "novel=1", "argument novel"),
        ("path=table", "path=gone", "no file 'gone'"),
        ("Table= 2", "Table= 2 3", "line 10: Table needs 1 weights"),
        ("Table= 2", "Table= 2\nOther0= 1", "line 11: Other0 has weights"),
        ("Table= 2", "Table= two", "line 10: expected a feature's name"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(ini, old, new, message):
    ini.write_text(INI.replace(old, new))
    with pytest.raises(UserError, match=message):
        Translator(ini)
