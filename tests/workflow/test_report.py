import json
from xml.etree import ElementTree

import pytest

from phraseloom import PhraseModel, Translator
from phraseloom.corpus.folder import read_set
from phraseloom.evaluate.details import read_details
from phraseloom.report.page import report
from phraseloom.report.results import read_results
from phraseloom.report.tables import network_rows
from phraseloom.results import ResultsFolder


def test_the_page_works_offline(browser, results):
    page = browser.new_page(offline=True)
    problems, fetched = [], []
    for event in "pageerror", "console", "dialog":
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((results / "report.html").as_uri())
    assert len(fetched) == 1
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 9
    assert page.locator("h3").count() == 5

    words = page.locator("#source_words")
    words.get_by_role("searchbox").fill("HORSE")
    assert words.locator("output").inner_text().startswith("1 of ")
    words.locator(".hit").scroll_into_view_if_needed()
    box = words.locator(".hit").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert words.locator(".tip").inner_text() == "horse"

    page.locator("#scatter").get_by_role("searchbox").fill("|||")
    assert "|||" in page.locator("#scatter .found").inner_text()
    assert page.locator("#quality table").count() == 2

    sample = page.locator(".sample").first
    sample.locator(".phrase").first.hover()
    assert sample.locator(".phrase.lit").count() >= 7  # one in each system
    assert "p(t|s)" in sample.locator(".phrase.table").first.get_attribute("title")
    assert not problems


def test_the_page_opens_on_the_work_saved_and_fits_a_dark_phone(browser, results):
    page = browser.new_page(offline=True, viewport={"width": 390, "height": 800}, color_scheme="dark")
    page.goto((results / "report.html").as_uri())
    system = ResultsFolder(results).best_system()
    lines, (wanted,) = (
        (system / "test.txt").read_text().splitlines(),
        read_set(results / "corpus", "test").references,
    )
    share = 100 * sum(map(str.__eq__, lines, wanted)) / len(lines)
    opening = page.locator("section").first.inner_text()
    assert f"{round(share, 1):.0f}%\nof new sentences are exactly right" in opening and "BLEU" not in opening
    assert "Fuzzy matching" in opening and "The step most likely to help" in opening
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 29)"
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert min(scales) > 0.9


def test_a_report_is_drawn_from_an_earlier_releases_scores(copy, results, monkeypatch):
    """They end before the columns of gains and of effort."""
    folder = copy / results.name
    rows = [line.split("\t") for line in (folder / "scores.tsv").read_text("utf-8").splitlines()]
    end = rows[0].index("gain")
    (folder / "scores.tsv").write_text("".join("\t".join(row[:end]) + "\n" for row in rows), "utf-8")
    monkeypatch.setattr("phraseloom.report.page.translate_samples", lambda *_: [])
    report(folder, copy / "report.html")
    ours, theirs = (
        (place / "report.html").read_text("utf-8").split('id="outlook"')[1].split("</section>")[0]
        for place in (copy, results)
    )
    assert ours == theirs and "exactly right" in ours


def test_text_stays_text(browser, results, tmp_path, monkeypatch):
    """A table holds no tags unless its corpus came tokenised, so one is put into the analysis."""
    tag = "</script><img src=x onerror=alert(1)>"
    analysis = (results / "work/analysis/rnn.json").read_text(encoding="utf-8")
    (tmp_path / "analysis.json").write_text(analysis.replace("horse", tag), encoding="utf-8")
    monkeypatch.setattr("phraseloom.report.page.translate_samples", lambda *_: [])
    report(results, tmp_path / "report.html", analysis=tmp_path / "analysis.json")
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("#scatter").get_by_role("searchbox").fill("onerror")
    assert tag in page.locator("#scatter .found").inner_text()
    assert not page.locator("img[src=x]").count()


def test_the_details_of_a_set_are_the_scored_translators(results):
    system, test = results / "systems/baseline", read_set(results / "corpus", "test")
    details, again = (
        read_details(system, "test"),
        Translator(system, as_scored=True).segments(test.segments()),
    )
    for detail, one in zip(details, again, strict=True):
        assert (detail.origin, detail.match, tuple(detail.flags)) == (one.origin, one.match, one.flags)
        assert detail.confidence == pytest.approx(one.confidence, abs=0.002)
        assert not one.matches or detail.nearest == one.matches[0].pair.target


def test_a_network_has_the_score_of_the_system_that_adds_it(results):
    found = read_results(results, [results / "models/rnn"], None)
    assert network_rows(found)[0].bleu["test"] == found.score("rnn", "test")["bleu_mean"]


def test_a_network_generates_with_the_typed_placeholder(results):
    targets = [
        one.target for one in PhraseModel(results / "models/rnn").generate("%(name)s", n=200, max_words=1)
    ]
    assert "%(name)s" in targets and "{x}" not in targets


def test_searchable_points_lie_where_the_figure_draws_them(results):
    html = (results / "report.html").read_text(encoding="utf-8")
    points = json.loads(html.split('id="source_words"')[1].split('json">')[1].split("</script>")[0])
    figure = ElementTree.parse(results / "figures/source_words.svg").getroot()
    _, _, width, height = map(float, figure.get("viewBox").split())
    labels = list(figure.iter("{http://www.w3.org/2000/svg}text"))
    assert len(labels) > 5
    for label in labels:
        alike = [
            at for at, text in enumerate(points["labels"]) if text == label.text
        ]  # `(` with either spacing
        point = min(alike, key=lambda at: abs(points["x"][at] * width - float(label.get("x"))))
        assert float(label.get("x")) == pytest.approx(points["x"][point] * width, abs=0.5)
        assert float(label.get("y")) == pytest.approx(points["y"][point] * height, abs=3)
