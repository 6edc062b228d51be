"""The weekly job on real applications: whether it is right, and how long it takes.

    python benchmarks/repositories.py check APPS FOLDER [--only NAME] [--background]
    python benchmarks/repositories.py time APPS FOLDER --other OLD_CHECKOUT/workflow

`check` removes every seventh translation, runs the three commands from the application's root, and reads the
result with the platform's own reader (see platform_readers.py). `time` builds Excalidraw's languages in one
run and in a shell loop over another release, and then adds one English string.
"""

import argparse
import gzip
import json
import re
import shutil
from pathlib import Path

import platform_readers as readers
import yaml
from measure import PHRASELOOM, run

# For each: its root, its source, its translations and its reader.
APPLICATIONS = {
    "antennapod": ("new", "res/values/strings.xml", "res/values-*/*.xml", readers.android),
    "excalidraw": ("new", "locales/en.json", "locales/*-*.json", readers.i18next),
    "icecubes": ("", "Localizable.xcstrings", "*.xcstrings", readers.xcstrings),
    "redmine": ("", "locales/en.yml", "locales/[dp]*.yml", readers.rails),
    "send": ("", "locales/en-US/send.ftl", "locales/??/*.ftl", readers.fluent),
    "v2rayn": ("", "Resx/ResUI.resx", "Resx/ResUI.*.resx", readers.resx),
    "vitepress": ("", "en", "es/guide/*.md", readers.markdown),
}
ENTRIES = {
    ".xml": r"(?s) *<(string|plurals) name.*?</\1>\n",
    ".json": r'(?m)^ +"\w+": ".+",\n',
    ".yml": r"(?m)^ +\w+:\n(?: +(?:zero|one|few|many|other):.*\n)+|^  \w+: [^|>\n].*\n(?!    )",
    ".ftl": r"(?m)^[\w-]+ =.*\n(?: .*\n)*",
    ".resx": r'(?s)  <data name="\w+" xml:space.*?</data>\r?\n',
    ".xcstrings": r'(?ms)^        "(?:de|pl|ja)" : \{\n.*?^        \},\n',
}


def copied(source, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder, copy_function=shutil.copyfile)
    for path in [folder, *filter(Path.is_dir, folder.rglob("*"))]:
        path.chmod(0o755)
    for packed in folder.glob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()
    return folder


def thin(paths):
    if paths[0].suffix == ".md":
        for path in paths[::7]:
            path.unlink()
        return
    for path in paths:
        text = path.read_bytes().decode()
        for found in reversed(list(re.finditer(ENTRIES[path.suffix], text))[6::7]):
            text = text[: found.start()] + text[found.end() :]
        path.write_bytes(text.encode())


def initialise(root, background):
    run(f"{PHRASELOOM} init . --source en", root)
    config = yaml.safe_load((root / "config.yaml").read_bytes())
    if not background:
        config["corpus"].pop("background", None)
    (root / "config.yaml").write_text(yaml.safe_dump(config))
    return config


def lost_lines(before, after):
    """The first line that is gone, if any is. An empty entry's may change, and any may gain a comma."""
    old, new = ([line.rstrip(",") for line in text.decode().splitlines()] for text in (before, after))
    remaining = iter(new)
    return next(([line] for line in old if not line.endswith('""') and line not in remaining), [])


def check(name, apps, folder, background):
    inner, source, pattern, reader = APPLICATIONS[name]
    root = copied(apps / name / inner, folder / name)
    thin(sorted(root.glob(pattern)))
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    kept = {path: reader(path, root / source) for path in root.glob(pattern)}
    languages = initialise(root, background)["targets"]
    cost = run(f"{PHRASELOOM} run config.yaml; {PHRASELOOM} translate results . --in-place", root)
    faults, filled = [], 0
    for path, content in before.items():
        if content != path.read_bytes():
            faults += lost_lines(content, path.read_bytes()) if path in kept else [f"{path} has changed"]
    for path in root.glob(pattern):
        old, new = kept.get(path, {}), reader(path, root / source)
        faults += [
            f"{path}: {key} has changed"
            for key, one in old.items()
            if one.text and not one.fault and new[key].text != one.text
        ]
        added = {key: one for key, one in new.items() if key not in old or not old[key].text}
        faults += [f"{path}: {key}: {one.fault}" for key, one in added.items() if one.fault]
        filled += len(added)
    print(f"| {name} | {len(languages)} | {filled:,} | {len(faults)} | {cost.seconds:.0f} |", flush=True)
    print(*faults[:20], sep="\n", end="\n" * bool(faults))


def time(apps, folder, other):
    root = copied(apps / "excalidraw/old", folder / "together")
    languages = initialise(root, background=False)["targets"]
    run(f"{PHRASELOOM} compile", root)
    together = run(f"{PHRASELOOM} run config.yaml", root)
    print(f"{len(languages)} languages in one run: {together.seconds:.0f} s", flush=True)
    run(fill := f"{PHRASELOOM} translate results . --in-place", root)
    source = json.loads((root / "locales/en.json").read_bytes())
    source["labels"]["added"] = "Delete the selected elements"
    (root / "locales/en.json").write_text(json.dumps(source, indent=2))
    week = run(f"{PHRASELOOM} run config.yaml", root), run(fill, root)
    print(f"One more string: {week[0].seconds:.0f} s to run and {week[1].seconds:.0f} s to fill", flush=True)
    if other:
        root, environment = (
            copied(apps / "excalidraw/old", folder / "loop"),
            {"PYTHONPATH": str(other.resolve())},
        )
        for code in languages:
            config = {"source": "en", "target": code, "corpus": {"train": "locales"}, "systems": ["baseline"]}
            (root / f"{code}.yaml").write_text(yaml.safe_dump(config | {"output": f"results/{code}"}))
        run(f"{PHRASELOOM} compile", root, environment)
        loop = run(f'for one in *.yaml; do {PHRASELOOM} run "$one" || true; done', root, environment)
        done = len(list(root.glob("results/*/report.html")))
        print(f"The loop finished {done} in {loop.seconds:.0f} s: {loop.seconds / together.seconds:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["check", "time"])
    parser.add_argument("apps", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=APPLICATIONS)
    parser.add_argument("--background", action="store_true", help="Keep builtin:apps, as `init` writes it.")
    parser.add_argument("--other", type=Path)
    given = parser.parse_args()
    if given.task == "time":
        time(given.apps, given.folder.absolute(), given.other)
        return
    print("| Application | Languages | Texts filled | Faults | Seconds |\n| --- | --- | --- | --- | --- |")
    for name in given.only or APPLICATIONS:
        check(name, given.apps, given.folder.absolute(), given.background)


if __name__ == "__main__":
    main()
