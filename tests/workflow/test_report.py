import json
from xml.etree import ElementTree

import pytest


def test_the_page_works_offline_and_shows_text_as_text(browser, results):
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

    page.locator("#scatter").get_by_role("searchbox").fill("onerror")
    assert "<img src=x onerror=alert(1)>" in page.locator("#scatter .found").inner_text()

    sample = page.locator(".sample").first
    sample.locator(".phrase").first.hover()
    assert sample.locator(".phrase.lit").count() >= 7  # one in each system
    assert "p(t|s)" in sample.locator(".phrase.table").first.get_attribute("title")
    assert not problems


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
