"""The requests that Weblate 5.14.3 makes, as benchmarks/weblate.sh has seen them."""

import base64
import hmac
import json
import time

import pytest
import requests

from phraseloom import Segment, Translator, UserError
from phraseloom.server.weblate import signer

SECRET = base64.b64encode(b"a secret of twenty-four b").decode()
HEADERS = {"User-Agent": "Weblate/5.14.3", "Referer": "http://localhost/"}
DOG, CHIEN = "The dog sees a cat.", "Le chien voit un chat."
EVENT = {
    "change_id": 1343,
    "action": "Translation added",
    "timestamp": "2026-12-31T12:26:25.258416+00:00",
    "source": ["Feed %(name)s now"],
    "target": ["Nourrir %(name)s là"],
    "url": "/translate/app/ui/fr/?checksum=1701196fd54fea7e",
    "author": "admin",
    "user": "admin",
    "project": "app",
    "component": "ui",
    "translation": "fr",
}


def ask(url, texts, target="fr", key="key"):
    fields = {"api_key": key, "q": texts, "source": "en", "target": target}
    return requests.post(f"{url}/translate", json=fields, headers=HEADERS)


def send(url, secret=SECRET, age=0, **changes):
    """Signed as the Standard Webhooks specification says. Weblate's timestamp has a fraction."""
    body, now = json.dumps(EVENT | changes), time.time() - age
    mac = hmac.digest(base64.b64decode(secret), f"5e1f.{int(now)}.{body}".encode(), "sha256")
    signature = f"v1,{base64.b64encode(mac).decode()}" if secret else ""
    headers = {"webhook-id": "5e1f", "webhook-timestamp": str(now), "webhook-signature": signature}
    return requests.post(
        f"{url}/weblate", body, headers=HEADERS | headers | {"Content-Type": "application/json"}
    )


@pytest.mark.parametrize("key", ["", "key"])
def test_the_form_installs_a_server_without_german(serve, key):
    url = serve(key)
    assert [one["code"] for one in requests.get(f"{url}/languages", headers=HEADERS).json()] == ["en", "fr"]
    assert ask(url, ["test"], "de", key).json() == {"translatedText": [""]}
    for texts, target in ([DOG], "de"), (["test", "test"], "de"), ("test", "de"), (["test"], "es"):
        assert ask(url, texts, target, key).status_code == 400
    assert ask(url, ["test"], "de", "wrong").status_code == (403 if key else 200)
    assert ask(url, [DOG, "42"], key=key).json() == {"translatedText": [CHIEN, "42"]}


def test_a_saved_translation_is_learnt_once_and_suggested(serve, baseline):
    url = serve("key", secret=SECRET)
    assert [send(url).json()["learnt"] for _ in range(2)] == [1, 0]
    assert ask(url, ["Feed [X5X] now"]).json() == {"translatedText": ["Nourrir [X5X] là"]}
    plural = {"source": ["%d yak", "%d yaks"], "target": ["%d yack", "%d yacks"], "translation": "fr_FR"}
    assert send(url, action="Translation changed", **plural).json() == {"learnt": 2}
    (best,) = Translator(baseline).segments([Segment("%d yaks", form="other")])
    assert (best.text, best.matches[0].pair.form) == ("%d yacks", "other")
    assert send(url, source=["S"], target=["D"], context="Sunday").json() == {"learnt": 1}
    assert '"context": "Sunday"' in (baseline / "corrections.jsonl").read_text()


def test_what_is_no_correction_is_not_learnt(serve, baseline):
    url = serve("key", secret=SECRET)
    for changes in (
        *(
            {"action": action}
            for action in ("Marked for edit", "Automatically translated", "Suggestion added")
        ),
        *({"translation": code} for code in ("en", "de", "fr_CA", "fr@formal", "")),
        {"target": ["Nourrir %(nom)s"]},
        {"target": [""]},
        {"source": [DOG], "target": [CHIEN]},
    ):
        answer = send(url, **changes).json()
        assert answer["learnt"] == 0 and answer["reason"], changes
    assert send(url, source="text").status_code == 400
    assert not (baseline / "corrections.jsonl").exists()
    assert send(url, action="Translation approved", source=[DOG], target=[CHIEN]).json() == {"learnt": 1}


def test_the_signature_is_checked(serve, baseline):
    url = serve(secret=SECRET)
    for answer in (
        send(url, secret="b3RoZXI="),
        send(url, secret=""),
        send(url, age=600),
        send(serve()),
        requests.post(f"{url}/weblate", b"\xff", headers={"webhook-signature": "junk"}),
    ):
        assert answer.status_code == 403
    assert not (baseline / "corrections.jsonl").exists()
    with pytest.raises(UserError, match="Base64"):
        signer("a")
