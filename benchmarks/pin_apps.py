"""Count the pairs of each locale in the wheels of `builtin:apps`, and write workflow/apps.yaml again.

To add or upgrade a package, give it a name, version, digest and licence there, and run this.
"""

import tempfile
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

import yaml

from phraseloom.corpus.wheels import catalogues, fetch, read_manifest
from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request
from phraseloom.formats.bilingual import catalog
from phraseloom.home import APPS_MANIFEST, wheel_cache
from phraseloom.text.languages import is_language, primary

FEWEST_PAIRS = 50  # of a locale that is listed
HEADER = """\
# The wheels behind `builtin:apps`, all under permissive licences. They are read, and never installed.
# `pairs` counts the translated strings of each locale. `python benchmarks/pin_apps.py` writes it.
"""


def count(archive, locale, scratch):
    """None are counted if one of the locale's catalogues is broken, so that no user's run meets it."""
    pairs = 0
    for name in catalogues(archive, [locale]):
        copy = scratch / locale / "LC_MESSAGES" / f"catalogue{name[-3:]}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(archive.read(name))
        try:
            pairs += sum(unit.source != unit.targets[0] for unit in catalog.read(copy, Request("en", locale)))
        except NoPairs:
            continue
        except UserError as error:
            print(f"{name}: {error.message}")
            return 0
    return pairs


def main():
    _, wheels = read_manifest(APPS_MANIFEST)
    listed = []
    for wheel, path in zip(wheels, fetch(wheels, wheel_cache(), "give up"), strict=True):
        with ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            folders = {name.split("/")[-3] for name in archive.namelist() if "/LC_MESSAGES/" in name}
            locales = sorted(one for one in folders if is_language(one) and primary(one) != "en")
            counts = {locale: count(archive, locale, Path(scratch)) for locale in locales}
        if pairs := {locale: number for locale, number in counts.items() if number >= FEWEST_PAIRS}:
            listed.append(asdict(wheel) | {"pairs": pairs})
    text = yaml.safe_dump({"wheels": listed}, sort_keys=False, default_flow_style=None, width=100)
    APPS_MANIFEST.write_text(HEADER + text, encoding="utf-8")


if __name__ == "__main__":
    main()
