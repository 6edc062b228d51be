"""`builtin:apps`: the catalogues of open-source applications, as background text for one language."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from zipfile import ZipFile

from phraseloom.corpus.folder import NOTICES_FILE
from phraseloom.corpus.wheels import Wheel, catalogues, fetch, notice, read_manifest
from phraseloom.errors import UserError
from phraseloom.files import PathLike, atomic
from phraseloom.home import APPS_MANIFEST, wheel_cache
from phraseloom.progress import log
from phraseloom.settings import suggestion
from phraseloom.text.languages import closeness, primary, same_script, standard_tag

APPS = "builtin:apps"
_LANGUAGE_PACK = re.compile(r"-language-pack-.*")
_manifest = cache(read_manifest)  # each language of a run asks


def _spelt_out(code: str) -> str:
    """In gettext's catalogues a bare `pt` is Portugal's, though CLDR takes it for Brazil's."""
    return "pt_PT" if standard_tag(code) == "pt" else code


def locale_for(language: str, wheel: Wheel) -> str | None:
    """The wheel's largest locale that is `language`, or else the one that it is a regional variety of."""
    wanted = _spelt_out(language)

    def fit(locale: str) -> int:
        locale = _spelt_out(locale)
        is_general = not re.search(r"[_-]([A-Z]{2}|\d{3})|@(?!latin)", locale)
        near = min(closeness(wanted, locale), 2)
        return near if near and same_script(wanted, locale) and (near == 2 or is_general) else 0

    return max(filter(fit, wheel.pairs), key=lambda locale: (fit(locale), wheel.pairs[locale]), default=None)


def _names(package: str) -> set[str]:
    """As PyPI compares names. A language pack also goes by its application's."""
    name = re.sub(r"[-_.]+", "-", package).lower()
    return {name, _LANGUAGE_PACK.sub("", name)}


def packages(
    source: str, target: str, without: Sequence[str] = (), manifest: PathLike = APPS_MANIFEST
) -> list[tuple[Wheel, str]]:
    """The wheels that have text for these languages, of which one must be English, each with its locale."""
    _, wheels = _manifest(Path(manifest))
    known = sorted({name for wheel in wheels for name in _names(wheel.name)})
    for name in without:
        if _names(name).isdisjoint(known):
            hint = suggestion(name.lower(), [one for one in known if not _LANGUAGE_PACK.search(one)])
            log.warning("warning: %s has no package '%s' to leave out. %s", APPS, name, hint)
    unwanted = {one for name in without for one in _names(name)}
    foreign = [language for language in (source, target) if primary(language) != "en"]
    if len(foreign) != 1:
        return []
    found = ((wheel, locale_for(foreign[0], wheel)) for wheel in wheels)
    return [(wheel, locale) for wheel, locale in found if locale and unwanted.isdisjoint(_names(wheel.name))]


def count_pairs(chosen: Sequence[tuple[Wheel, str]]) -> int:
    return sum(wheel.pairs[locale] for wheel, locale in chosen)


def fetch_apps(
    source: str, target: str, output: Path, without: Sequence[str] = (), manifest: PathLike = APPS_MANIFEST
) -> None:
    """Write a folder with the packages' catalogues for these languages, and their licence notices."""
    if not (chosen := packages(source, target, without, manifest)):
        raise UserError(f"{APPS} has no text for {source} to {target}. Check the language codes.")
    remedy = f"delete the line `background: {APPS}` from the configuration"
    paths = fetch([wheel for wheel, _ in chosen], wheel_cache(), remedy)
    language = standard_tag(target if primary(source) == "en" else source, "_")
    with atomic(output) as folder:
        notices = []
        for (wheel, locale), path in zip(chosen, paths, strict=True):
            home = folder / wheel.name / language / "LC_MESSAGES"
            home.mkdir(parents=True)
            with ZipFile(path) as archive:
                for number, name in enumerate(catalogues(archive, [locale])):
                    (home / f"{number:03}{name[-3:]}").write_bytes(archive.read(name))
                notices.append(notice(wheel, archive))
        (folder / NOTICES_FILE).write_bytes(b"".join(notices))
    log.info(
        "%s has %s pairs for %s, from %d packages.", APPS, f"{count_pairs(chosen):,}", language, len(chosen)
    )
