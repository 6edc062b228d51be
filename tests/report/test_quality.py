import pytest
from sacrebleu import corpus_chrf, sentence_chrf
from scipy.stats import spearmanr

from phraseloom.evaluate.details import Detail
from phraseloom.report.quality import measure

REFERENCES = ["Seite löschen", "Datei öffnen", "Bild speichern", "Neue Gruppe", "Alle Benutzer"]
OUTPUTS = ["Seite löschen", "Dateien öffnen", "speichern Bild", "Neues group", "all users"]
NEAREST = ["Seiten löschen", "Datei öffnet", "Bild laden", "Neue Seite", ""]
MATCHES, CONFIDENCES = [100, 95, 94, 74, 0], [1.0, 0.6, 0.9, 0.5, 0.49]


def test_bands_against_sacrebleu():
    rows = zip(MATCHES, CONFIDENCES, [[], [], [], [], ["unknown-word"]], NEAREST, strict=True)
    quality = measure({"a": OUTPUTS}, "a", [Detail("table", *row) for row in rows], [REFERENCES])
    spans = {"95 to 100": slice(2), "85 to 94": slice(2, 3), "Below 75": slice(3, 5), "All": slice(5)}
    assert [band.name for band in quality.by_match] == list(spans)
    for band, span in zip(quality.by_match, spans.values(), strict=True):
        assert band.chrf["a"] == pytest.approx(corpus_chrf(OUTPUTS[span], [REFERENCES[span]]).score)
        assert band.fuzzy == pytest.approx(corpus_chrf(NEAREST[span], [REFERENCES[span]]).score)
    assert [(band.name, band.lines, band.exact, band.flagged) for band in quality.by_confidence] == [
        ("0.9 to 1", 2, 50, 0),
        ("0.6 to 0.7", 1, 0, 0),
        ("0.5 to 0.6", 1, 0, 0),
        ("Below 0.5", 1, 0, 100),
        ("All", 5, 20, 20),
    ]
    each = [sentence_chrf(line, [right]).score for line, right in zip(OUTPUTS, REFERENCES, strict=True)]
    assert quality.correlation == pytest.approx(spearmanr(CONFIDENCES, each).statistic)


def test_without_a_memory_or_a_confidence():
    quality = measure({"a": OUTPUTS}, "a", [Detail("table", 0, 0.5, [], None)] * 5, [REFERENCES])
    assert (quality.by_match, quality.by_confidence[0].fuzzy, quality.correlation) == ([], None, None)
    assert not measure(
        {"a": OUTPUTS}, "a", [Detail("table", 0, None, [], "")] * 5, [REFERENCES]
    ).by_confidence
