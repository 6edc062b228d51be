"""Fill a release's new strings with a system trained on the release before, and check the files.

    python benchmarks/catalogues.py RESULTS RELEASES/pl --pofilter /other/venv/bin/pofilter

RELEASES/pl holds the folders of PO files `old` and `new`. msgfmt comes with gettext. pofilter comes with
translate-toolkit, which is under the GPL and so is installed apart.
"""

import argparse
import re
import shlex
import subprocess
import tempfile
from collections import Counter, defaultdict
from itertools import cycle, islice
from pathlib import Path

import polib
from measure import PHRASELOOM, fastest, run

TIMED_ENTRIES = 10_000


def texts(entry):
    return [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]


def blank(release, folder):
    """Write `new` without the translations of the sources that `old` lacks. Those entries, by file."""
    known = {e.msgid for path in release.glob("old/*.po") for e in polib.pofile(path).translated_entries()}
    human = {}
    folder.mkdir()
    for path in sorted(release.glob("new/*.po")):
        catalog = polib.pofile(path)
        human[path.name] = [e for e in polib.pofile(path).translated_entries() if e.msgid not in known]
        for entry in catalog.translated_entries():
            if entry.msgid not in known:
                entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
        catalog.save(str(folder / path.name))
    return human


def msgfmt_errors(folder):
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "/dev/null"]
    runs = (subprocess.run([*command, path], capture_output=True, text=True) for path in folder.iterdir())
    return [done.stderr for done in runs if done.returncode]


def stray_changes(given, written):
    """The entries that differ between two files, other than in filling and marking an empty one."""

    def unmarked(block):
        block = re.sub(r"(?m)^(# phraseloom:.*|#, fuzzy)\n", "", block).replace("#, fuzzy,", "#,")
        return block.partition("\nmsgstr")[0]

    blocks = (path.read_bytes().decode().split("\n\n") for path in (given, written))
    return [
        new
        for old, new in zip(*blocks, strict=True)
        if old != new
        and not (re.search(r'\nmsgstr\S* ""(\n(?!")|$)', old) and unmarked(old) == unmarked(new))
    ]


def failed_checks(entries, language, pofilter, folder):
    """The entries that fail each of pofilter's checks, and how many fail any.

    The files differ in their number of plural forms, which msgfmt checks.
    """
    catalog = polib.POFile()
    catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for number, entry in enumerate(entries):
        fields = {name: getattr(entry, name) for name in ("msgid", "msgid_plural", "msgstr", "msgstr_plural")}
        flags = [flag for flag in entry.flags if flag != "fuzzy"]
        catalog.append(polib.POEntry(msgctxt=str(number), flags=flags, **fields))
    catalog.save(str(folder / "all.po"))
    command = [
        pofilter,
        "--progress=none",
        f"--language={language}",
        "--excludefilter=nplurals",
        folder / "all.po",
    ]
    flagged = polib.pofile(subprocess.run(command, capture_output=True, check=True, text=True).stdout)
    checks = defaultdict(list)
    for entry in flagged:
        for check in set(re.findall(r"\(pofilter\) (\w+):", entry.tcomment)):
            checks[check].append(entry)
    return checks, len(flagged)


def plural_scores(pairs):
    """Of the entries whose reference has other words in its second and third forms, how many are right."""
    scores = Counter()
    for human, machine in pairs:
        if len(texts(human)) < 3 or texts(human)[1] == texts(human)[2]:
            continue
        wanted, given = (
            [set(re.findall(r"\w+", text.lower())) for text in texts(e)[1:3]] for e in (human, machine)
        )
        telling = wanted[0] - wanted[1], wanted[1] - wanted[0]
        scores["entries"] += 1
        scores["the two forms differ"] += given[0] != given[1]
        scores["each form has a word that sets it apart in the reference, and none of the other's"] += all(
            (own & words or not own) and not other & words
            for own, other, words in zip(telling, telling[::-1], given, strict=True)
        )
        scores["both forms equal the reference"] += texts(human)[1:3] == texts(machine)[1:3]
    return scores


def write_timed(release, path):
    """Distinct sources, so that nothing is saved by repeats: a release has too few, so some get a number."""
    sources = {e.msgid: None for file in sorted(release.glob("new/*.po")) for e in polib.pofile(file)}
    catalog = polib.POFile()
    for number, text in enumerate(islice(cycle(sources), TIMED_ENTRIES)):
        catalog.append(polib.POEntry(msgid=text if number < len(sources) else f"{text} ({number})"))
    catalog.save(str(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("system", type=Path, help="a results folder, or a system's")
    parser.add_argument("release", type=Path, help="a folder named for its language")
    parser.add_argument("--pofilter", required=True)
    parser.add_argument("--examples", type=int, default=0, help="how many to show for each check")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the files")
    options = parser.parse_args()
    translate = f"{PHRASELOOM} translate {shlex.quote(str(options.system.resolve()))} --threads 2"
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        human = blank(options.release, folder / "in")
        run(f"{translate} in -o out", folder)
        print((folder / "commands.log").read_text().strip())

        errors = msgfmt_errors(folder / "out")
        print(f"msgfmt refuses {len(errors)} of {len(human)} files.")
        stray = [
            block for name in human for block in stray_changes(folder / "in" / name, folder / "out" / name)
        ]
        print(f"{len(stray)} entries changed that should not have.", *errors, *stray, sep="\n")

        pairs = []
        for name, entries in human.items():
            written = {(e.msgctxt, e.msgid): e for e in polib.pofile(folder / "out" / name) if not e.obsolete}
            pairs += [(entry, written[entry.msgctxt, entry.msgid]) for entry in entries]
        (theirs, their_total), (ours, our_total) = (
            failed_checks(side, options.release.name, options.pofilter, folder)
            for side in zip(*pairs, strict=True)
        )
        print(f"\n| pofilter, of {len(pairs):,} entries | phraseloom | Translators |\n| --- | --- | --- |")
        print(f"| any check | {our_total} | {their_total} |")
        checks = sorted({*ours, *theirs}, key=lambda check: (len(theirs[check]) - len(ours[check]), check))
        for check in checks:
            print(f"| {check} | {len(ours[check])} | {len(theirs[check])} |")
        for check in checks:
            for entry in ours[check][:: len(ours[check]) // max(options.examples, 1) + 1][: options.examples]:
                print(f"{check}: {entry.msgid!r} -> {texts(entry)}")

        for name, count in plural_scores(pairs).items():
            print(f"Plurals, {name}: {count}")
        write_timed(options.release, folder / "timed.po")
        cost = fastest(lambda: run(f"{translate} timed.po -o timed.out.po", folder), 2)
        print(f"{TIMED_ENTRIES:,} empty entries: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
