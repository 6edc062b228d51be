"""Review a catalogue in Chromium, with its translators' own text as the edits, and time each step.

    python benchmarks/review.py RESULTS RELEASES/de [--entries 200] [--order confidence]

RESULTS was trained on RELEASES/de/old. The catalogue has 5,000 entries of RELEASES/de/new. Those that the old
releases lack are emptied, and filled by `translate`. The server runs on a copy of RESULTS, on loopback.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import polib
from playwright.sync_api import sync_playwright
from sacrebleu import corpus_chrf
from server import serving, spread

from phraseloom import read_pairs, translate_files

SIZE = 5_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# From the key to the frame that has the next entry, or the server's objection.
STOPWATCH = """
addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const [entry, force] = ["entry", "force"].map((id) => document.getElementById(id));
  const [before, wasHidden] = [entry.dataset.id, force.hidden];
  window.took = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (entry.dataset.id === before && !entry.hidden && (force.hidden || !wasHidden)) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp)));
    });
    watcher.observe(entry, { attributes: true, subtree: true });
  });
}, true);
"""


def texts(entry):
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def by_key(entries):
    """By the context and the first source, which is what the page shows."""
    return {(entry.msgctxt or "", entry.msgid): texts(entry) for entry in entries}


def write_catalogue(release, path):
    """Returns the translators' texts."""
    files = [polib.pofile(str(one)) for one in sorted((release / "new").glob("*.po"), reverse=True)]
    entries = {}
    for file in files:
        for entry in file.translated_entries():
            entries.setdefault((entry.msgctxt, entry.msgid), entry)
    catalogue, known = (
        polib.POFile(),
        {pair.source for pair in read_pairs(release / "old", "en", release.name)},
    )
    catalogue.metadata, forms = files[0].metadata, max(len(texts(entry)) for entry in files[0])
    catalogue += [entry for entry in entries.values() if len(texts(entry)) in (1, forms)][:SIZE]
    references = by_key(catalogue)
    for entry in (entry for entry in catalogue if entry.msgid not in known):
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
    catalogue.save(str(path))
    return references


def review(page, references, count):
    """Yields each entry's key, the drafts that were shown, the milliseconds, and whether it took force."""
    for _ in range(count):
        context = page.locator("#entry-context").text_content().removeprefix("Context: ")
        key, boxes = (
            (context, page.locator(".form p").first.text_content()),
            page.locator(".form textarea").all(),
        )
        shown = [box.input_value() for box in boxes]
        for box, text in zip(boxes, references[key], strict=True):
            box.fill(text)
        page.keyboard.press("Control+Enter")
        took = page.evaluate("took")
        if is_forced := page.locator("#force").is_visible():
            page.keyboard.press("Control+Shift+Enter")
            took = page.evaluate("took")
        yield key, shown, took, is_forced


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("release", type=Path)
    parser.add_argument("--entries", type=int, default=200)
    parser.add_argument("--order", choices=["file", "confidence"], default="file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, f"{options.release.name}.po")
        references = write_catalogue(options.release, path)
        summary = translate_files(options.results, path, in_place=True)
        filled = by_key(polib.pofile(str(path)))
        with serving(options.results, "--files", folder) as (_, port, _):
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
            page.add_init_script(f"""sessionStorage.order = '"{options.order}"';{STOPWATCH}""")
            page.goto(f"http://127.0.0.1:{port}")
            page.locator(".form textarea").first.wait_for()
            keys, shown, times, forced = zip(*review(page, references, options.entries), strict=True)
        saved = polib.pofile(str(path))
        right = sum(by_key(saved.translated_entries()).get(key) == references[key] for key in keys)
        status = subprocess.run(["msgfmt", "-c", "-o", "/dev/null", path]).returncode
    wanted = [text for key in keys for text in references[key]]
    print(f"{len(keys)} of {summary.filled:,} drafts in {len(references):,} entries; {sum(forced)} forced")
    print(f"{right} are in the file as typed, without a mark. msgfmt -c ends with {status}.")
    for name, drafts in ("The fill", [filled[key] for key in keys]), ("The drafts shown", shown):
        lines = [text for own in drafts for text in own]
        exact = statistics.mean(map(str.__eq__, lines, wanted))
        print(f"{name}: chrF {corpus_chrf(lines, [wanted]).score:.1f}, {exact:.0%} exactly right")
    print(f"From Ctrl+Enter to the next entry: {spread(times)}")


if __name__ == "__main__":
    main()
