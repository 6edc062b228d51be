import pytest

from phraseloom.evaluate.effort import effort
from phraseloom.report.outlook import next_step


def test_effort_by_hand():
    """Exact, one keystroke from the second reference, and too far off to help."""
    work = effort(
        ["Seite  löschen", "Datei offen", "all users"],
        [["Seite löschen", "Akte auf", "Alle Benutzer"], ["", "Datei öffen", ""]],
    )
    assert [column.tolist() for column in work] == [[True, False, False], [13, 10, 0], [13, 11, 13]]
    assert (work.percent_exact, work.percent_saved) == pytest.approx((100 / 3, 100 * 23 / 37))


def test_the_range_is_near_the_binomials():
    exact, _ = effort(["a", "b"] * 200, [["a"] * 400]).ranges()
    assert exact == pytest.approx([50 - 4.9, 50 + 4.9], abs=0.6)


@pytest.mark.parametrize(
    ("changes", "unknown", "source", "reranks", "step"),
    [
        ({"dropped": {"untranslated": 40}}, 0.5, "en", False, "mend"),
        ({"warnings": ["a.tsv: the two sides look swapped"]}, 0.5, "en", False, "mend"),
        ({"dropped": {"also in dev or test": 40}}, 0.5, "en_US", False, "apps"),
        ({}, 0.5, "fr", False, "background"),
        ({"background": True}, 0.5, "en", False, "review"),
        ({"catalogues": False}, 0.0, "en", False, "best"),
        ({"catalogues": False}, 0.0, "en", True, "text"),
    ],
)
def test_the_next_step(changes, unknown, source, reranks, step):
    cleaning = {"read": 100, "dropped": {}, "warnings": [], "catalogues": True} | changes
    assert next_step(cleaning, unknown, source, True, reranks) == step
