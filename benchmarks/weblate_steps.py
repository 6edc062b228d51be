"""What an administrator and a translator do in Weblate, through its own views. weblate.sh runs this."""

import io
import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

import django

django.setup()

from django.core.cache import cache  # noqa: E402
from django.test import Client  # noqa: E402
from translate.storage.pypo import pofile  # noqa: E402
from weblate.addons.models import AddonActivityLog  # noqa: E402
from weblate.auth.models import User  # noqa: E402
from weblate.machinery.libretranslate import LibreTranslateTranslation  # noqa: E402
from weblate.trans.actions import ActionEvents  # noqa: E402
from weblate.trans.models import Component, Unit  # noqa: E402

URL, CORRECTIONS, RELEASE = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
SERVICE = {"url": URL, "key": os.environ["PHRASELOOM_API_KEY"]}
NEW = """
#, python-format
msgid "Archive the project %(name)s for good"
msgstr ""

msgid "Show the hidden components"
msgstr ""

#, python-format
msgid "%(count)s walrus"
msgid_plural "%(count)s walruses"
msgstr[0] ""
msgstr[1] ""
msgstr[2] ""
"""


def check(claim, holds):
    print(f"{'ok' if holds else 'FAILED'}: {claim}", flush=True)
    if not holds:
        sys.exit(1)


def wait_for(condition, seconds=180):
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            sys.exit("Weblate's worker did not finish. See celery.log.")
        time.sleep(0.5)


def catalogue():
    """The old entries that may have placeholders, and three new ones."""
    merged, seen = pofile.parsefile(str(RELEASE / "old/weblate_django.po")), set()
    del merged.units[1:]
    for path in sorted((RELEASE / "old").glob("*.po")):
        for unit in pofile.parsefile(str(path)).units:
            is_wanted = unit.istranslated() and not unit.hasplural() and set(unit.source) & set("%{<&")
            if is_wanted and unit.source not in seen:
                seen.add(unit.source)
                merged.addunit(unit)
    return bytes(merged) + NEW.encode()


def add_component(client):
    archive = io.BytesIO()
    with ZipFile(archive, "w") as files:
        files.writestr("po/pl.po", catalogue())
    archive.name = "po.zip"
    archive.seek(0)
    client.post("/api/projects/", {"name": "App", "slug": "app", "web": "https://example.org/"})
    fields = {"name": "UI", "slug": "ui", "file_format": "po", "filemask": "po/*.po", "new_lang": "none"}
    answer = client.post("/api/projects/app/components/", fields | {"zipfile": archive})
    check("a component with a Polish catalogue is added", answer.status_code == 201)
    units = Unit.objects.filter(translation__language__code="pl", translation__component__slug="ui")
    wait_for(lambda: units.exists() and not Component.objects.get(slug="ui").in_progress())
    return units


def suggestions(client, unit):
    """As the editor asks for them."""
    answer = client.post(f"/js/translate/libretranslate/{unit.pk}/").json()
    return [one["text"] for one in answer["translations"]]


def save(client, unit, texts, **more):
    """Saves the editor's form, and returns what the webhook was answered."""
    logs = AddonActivityLog.objects.filter(details__result__request__payload__target=texts, pending=False)
    before, unit = logs.count(), Unit.objects.get(pk=unit.pk)
    fields = {"checksum": unit.checksum, "contentsum": f"{unit.content_hash + 2**63:016x}", "review": "20"}
    fields |= {"translationsum": f"{unit.get_target_hash() + 2**63:016x}", **more}
    client.post(
        unit.translation.get_translate_url(), fields | {f"target_{n}": t for n, t in enumerate(texts)}
    )
    wait_for(lambda: logs.count() > before, 120)
    result = logs.latest("pk").details["result"]
    print("   ", json.dumps(result["request"]["payload"], ensure_ascii=False), result["response"]["content"])
    return json.loads(result["response"]["content"])


def taught():
    lines = CORRECTIONS.read_text("utf-8").splitlines() if CORRECTIONS.exists() else []
    return [(one["target"], one.get("form", "")) for one in map(json.loads, lines)]


def main():
    client = Client(HTTP_HOST="localhost")
    client.force_login(User.objects.create(username="admin", email="admin@example.org", is_superuser=True))
    answer = client.post("/manage/machinery/libretranslate/", SERVICE)
    check("the form installs a server that has only Polish", answer.status_code == 302)
    units = add_component(client)

    service, alike = LibreTranslateTranslation(SERVICE), defaultdict(list)
    for unit in units.exclude(target=""):
        text, masks = service.cleanup_text(unit.source, unit)
        alike[" ".join(text.split())] += [unit] if masks else []
    found = [
        (suggestions(client, unit) == [unit.target], len(own) > 1) for own in alike.values() for unit in own
    ]
    others = sum(has_twin for is_right, has_twin in found if not is_right)
    right = sum(is_right for is_right, _ in found)
    check(
        f"{right} of {len(found)} masked strings come back as the catalogue has them, "
        f"and {others} of the rest are masked just as another string is",
        right > 0.95 * len(found),
    )

    events = ActionEvents.NEW, ActionEvents.CHANGE, ActionEvents.MARKED_EDIT
    addon = {"name": "weblate.webhook.webhook", "form": "1", "webhook_url": f"{URL}/weblate"}
    addon |= {"secret": os.environ["PHRASELOOM_WEBLATE_SECRET"], "events": list(map(int, events))}
    check("the webhook add-on is installed", client.post("/addons/app/ui/", addon).status_code == 302)

    archive, hidden, walrus = units.order_by("-position")[:3][::-1]
    ours = suggestions(client, hidden)
    check(f"it suggests {ours}", len(ours) == 1 and ours != [hidden.source])
    save(client, hidden, ours, fuzzy="on", review="10")
    save(client, hidden, ["Pokaż schowane?"], fuzzy="on", review="10")
    check("nothing that needs editing is learnt", not taught())
    text = "Odłóż projekt %(name)s do lamusa na zawsze"
    save(client, archive, [text])
    check("a saved translation is learnt", taught() == [(text, "")])
    cache.delete_pattern("mt:*")
    check("it is suggested, though its placeholder is masked", suggestions(client, archive) == [text])
    forms = [f"%(count)s {word}" for word in ("mors", "morsy", "morsów")]
    save(client, walrus, forms)
    check(
        "a plural is learnt form by form",
        taught()[1:] == list(zip(forms, ("one", "few", "many"), strict=True)),
    )


if __name__ == "__main__":
    main()
