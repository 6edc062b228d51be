"""Reviewing catalogues in Chromium, against `phraseloom serve --files`."""

import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import polib
import pytest
from playwright.sync_api import expect
from sacrebleu import corpus_chrf

from phraseloom import read_pairs, translate_files

CATALOGUE = """msgid ""
msgstr "Language: fr\\nContent-Type: text/plain; charset=UTF-8\\nPlural-Forms: nplurals=2; plural=n > 1;\\n"

msgid "The dog sees a cat."
msgstr ""

#. In the <b>zoo</b>
msgctxt "zoo"
msgid "The boy sees a wombat."
msgstr ""

msgid "The wombat finds a bird."
msgstr ""

#, c-format
msgid "%d dog"
msgid_plural "%d dogs"
msgstr[0] ""
msgstr[1] ""
"""


@pytest.fixture
def start():
    """Starts the command, each time on the same port. Returns the process and its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ExitStack() as stack:

        def start(system, files):
            command = [
                sys.executable,
                "-m",
                "phraseloom",
                "serve",
                system,
                "--files",
                files,
                "--port",
                str(port),
            ]
            server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8"))
            stack.callback(server.kill)
            assert any("Serving" in line for line in server.stderr)
            return server, f"http://127.0.0.1:{port}"

        yield start


@pytest.fixture
def path(baseline, tmp_path):
    (path := tmp_path / "locales/fr.po").parent.mkdir()
    path.write_text(CATALOGUE)
    translate_files(baseline, path, in_place=True)
    return path


def texts_of(entry):
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def finished(path):
    entries = polib.pofile(str(path)).translated_entries()
    return {entry.msgid: texts_of(entry) for entry in entries}


def in_order(browser, url, **options):
    page = browser.new_page(**options)
    page.add_init_script("""sessionStorage.order = '"file"'""")
    page.goto(url)
    return page, page.locator(".form textarea").first


def test_by_keyboard_with_learning_and_undo(browser, serve, baseline, path):
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("pageerror", lambda problem: problems.append(problem))
    page.goto(serve(files=path.parent))
    box, source, press = (
        page.locator(".form textarea").first,
        page.locator(".form p").first,
        page.keyboard.press,
    )
    expect(box).to_be_focused()
    confidences = list(map(float, page.locator("#rows b").all_inner_texts()))
    assert len(confidences) == 4 and confidences == sorted(confidences)
    page.get_by_label("Order").select_option("file")
    expect(box).to_be_visible()
    expect(source).to_have_text("The dog sees a cat.")
    box.focus()
    press("Alt+ArrowDown")
    expect(page.locator("#entry-context")).to_have_text("Context: zoo")
    expect(page.locator("#comments")).to_have_text("In the <b>zoo</b>")
    expect(page.locator("#entry-meaning")).to_contain_text("not the chance of being right")
    before, typed = path.read_bytes(), "Le garçon voit un phascolome."
    box.fill(typed)
    press("Control+1")
    expect(box).not_to_have_value(typed)
    page.locator("#entry-choices").get_by_text("You typed").click()
    press("Control+Enter")
    expect(box).to_have_value("Le phascolome trouve un oiseau.")
    assert finished(path) == {"The boy sees a wombat.": [typed]}
    assert '"context": "zoo"' in (baseline / "corrections.jsonl").read_text()
    press("Control+u")
    expect(box).to_have_value(typed)
    assert path.read_bytes() == before and not (baseline / "corrections.jsonl").read_text()
    for following in "The wombat finds a bird.", "%d dog":
        press("Control+Enter")
        expect(source).to_have_text(following)
    expect(page.locator(".form small")).to_contain_text(["one: 0, 1", "other: 2, 3"])
    box.fill("%d chien")
    page.get_by_label("Translation, other").fill("%s chiens")
    press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("%d changed to %s")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    press("Control+Shift+Enter")
    expect(source).to_have_text("The dog sees a cat.")
    press("Control+Enter")
    expect(page.locator("#progress")).to_have_text("Nothing is left to review")
    assert finished(path)["%d dog"] == ["%d chien", "%s chiens"] and len(finished(path)) == 4
    assert "%s chiens" not in (baseline / "corrections.jsonl").read_text()
    expect(page.locator("#unsaved")).to_be_hidden()
    assert not problems


def test_a_kill_and_edits_by_hand_lose_nothing(browser, start, baseline, path):
    server, url = start(baseline, path.parent)
    page, box = in_order(browser, url)
    status, press = page.get_by_role("status"), page.keyboard.press
    box.fill("Premier.")
    press("Control+Enter")
    expect(status).to_contain_text("Saved")
    server.kill()
    server.wait()
    box.fill("Second.")
    press("Control+Enter")
    expect(status).to_contain_text("does not answer")
    assert finished(path) == {"The dog sees a cat.": ["Premier."]}
    start(baseline, path.parent)
    page.reload()
    expect(box).to_have_value("Second.")

    def edit(number, **fields):
        catalogue = polib.pofile(str(path))
        vars(catalogue[number]).update(fields)
        catalogue.save()

    edit(0, msgstr="À la main.")
    edit(1, msgstr="Aussi à la main.", flags=[])
    press("Control+Enter")
    expect(status).to_contain_text("has been changed")
    expect(page.locator("#entry-choices")).to_contain_text("Aussi à la main.")
    expect(box).to_have_value("Second.")
    press("Control+Enter")
    expect(page.locator(".form p").first).to_have_text("The wombat finds a bird.")
    assert list(finished(path).values()) == [["À la main."], ["Second."]]

    box.fill("Troisième.")
    edit(2, msgid="The wombat finds two birds.")
    press("Control+Enter")
    expect(status).to_contain_text("its source has changed")
    expect(page.locator("#unsaved")).to_contain_text("Troisième.")


def test_typing_during_a_save_is_kept(browser, serve, path):
    (page, box), held = in_order(browser, serve(files=path)), []
    page.route("**/review/accept", lambda route: held.append(route))
    box.fill("Un")
    with page.expect_request("**/review/accept"):
        page.keyboard.press("Control+Enter")
    page.keyboard.type(" deux")
    held[0].continue_()
    expect(page.get_by_role("status")).to_contain_text("not what you typed meanwhile")
    expect(box).to_have_value("Un deux")
    page.unroute("**/review/accept")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#entry-context")).to_have_text("Context: zoo")
    assert list(finished(path).values()) == [["Un deux"]]


def test_a_folder_without_a_catalogue_is_refused(phraseloom, baseline, tmp_path):
    (tmp_path / "de.po").write_text(CATALOGUE.replace("Language: fr", "Language: de"))
    said = phraseloom("serve", baseline, "--files", tmp_path / "de.po", "--port", 0, fails=True).stderr
    assert "holds no catalogue for fr" in said


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext's msgfmt is not on the PATH")
def test_200_real_entries_are_drafted_better_than_by_a_fill(browser, start, build_system, shared, tmp_path):
    release, path = shared / "data/releases/de", tmp_path / "de.po"
    results = build_system(tmp_path / "results", "de", train=str(release / "old"))
    known, new = (
        dict(read_pairs(release / "old", "en", "de")),
        polib.pofile(str(release / "new/weblate_django.po")),
    )
    new[:] = [entry for entry in new.translated_entries() if entry.msgid not in known][:200]
    new.save(str(path))
    references = [texts_of(entry) for entry in new]
    translate_files(results, path, in_place=True, overwrite=True)
    filled = [text for one in polib.pofile(str(path)) for text in texts_of(one)]
    (page, box), shown = in_order(browser, start(results, path)[1]), []
    for done, texts in enumerate(references):
        expect(page.locator("#progress")).to_contain_text(f"{200 - done} to review")
        box.wait_for()
        for one, text in zip(page.locator(".form textarea").all(), texts, strict=True):
            shown.append(one.input_value())
            one.fill(text)
        page.keyboard.press("Control+Enter")
    expect(page.locator("#progress")).to_have_text("Nothing is left to review")
    assert subprocess.run(["msgfmt", "-c", "-o", tmp_path / "de.mo", path]).returncode == 0
    assert "phraseloom" not in path.read_text() and not polib.pofile(str(path)).fuzzy_entries()
    assert [texts_of(one) for one in polib.pofile(str(path))] == references
    wanted = [[text for texts in references for text in texts]]
    assert corpus_chrf(shown, wanted).score > corpus_chrf(filled, wanted).score + 2
