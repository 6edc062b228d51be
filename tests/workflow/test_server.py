"""A real server on loopback, asked as its clients ask."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from phraseloom import Translator
from phraseloom.errors import UserError
from phraseloom.server import limits
from phraseloom.server.run import load, reserved

DOG, CHIEN = "The dog sees a cat.", "Le chien voit un chat."
BIRD, OISEAU = "A black bird finds the white horse.", "Un oiseau noir trouve le cheval blanc."
PAIR = {"source": "en", "target": "fr"}


def post(url, route="translate", headers=None, **fields):
    return requests.post(f"{url}/{route}", json=PAIR | fields, headers=headers)


def corrections(system):
    path = system / "corrections.jsonl"
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []


def test_libretranslatepy(serve):
    url = serve("sésame")
    client = LibreTranslateAPI(url, "sésame")
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["fr"]},
        {"code": "fr", "name": "French", "targets": []},
    ]
    assert client.translate(BIRD, "en", "fr") == client.translate(BIRD, "auto", "fr") == OISEAU
    assert [client.detect(text)[0]["language"] for text in (DOG, CHIEN)] == ["en", "fr"]
    for key, status in (None, 400), ("sesame", 403):
        with pytest.raises(HTTPError) as refused:
            LibreTranslateAPI(url, key).translate(DOG, "en", "fr")
        assert refused.value.code == status


def test_every_kind_of_body(serve):
    url, text = serve() + "/translate", "The dog sees a Straße & 犬."
    fields = {"q": text, **PAIR}
    expected = requests.post(url, json=fields).json()
    assert "Straße" in expected["translatedText"] and "犬" in expected["translatedText"]
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for way in (
        {"data": fields},
        {"params": fields},
        {"files": {name: (None, value) for name, value in fields.items()}},
        {"data": f"source=en&target=fr&q={text.replace('&', '%26')}".encode(), "headers": form},  # as curl -d
        {"data": iter([json.dumps(fields).encode()]), "headers": {"Content-Type": "application/json"}},
    ):
        assert requests.post(url, **way).json() == expected
    assert requests.post(url, data=PAIR | {"q": [DOG, BIRD]}).json() == {"translatedText": [CHIEN, OISEAU]}


def test_alternatives_detection_and_blank_texts(serve):
    url = serve()
    one = post(url, q=BIRD, alternatives=2, source="auto").json()
    assert one["detectedLanguage"] == {"confidence": 100, "language": "en"}
    assert len({one["translatedText"], *one["alternatives"]}) == 3
    many = post(url, q=[BIRD, "", "42"], alternatives="2", source="auto").json()
    assert many["translatedText"] == [OISEAU, "", "42"]
    assert many["alternatives"][:2] == [one["alternatives"], []]
    assert many["detectedLanguage"] == [one["detectedLanguage"]] * 3


def test_html(serve):
    page = (
        '<h1 title="{0}">{0}</h1>\n<ul><li><a href="/dog?a&amp;b">{1}</a></ul><pre>the dog</pre><!-- cat -->'
    )
    answer = post(serve(), q=[page.format(DOG, BIRD), "<br>", DOG], format="html", alternatives=1).json()
    assert answer["translatedText"] == [page.format(CHIEN, OISEAU), "<br>", CHIEN]
    assert answer["alternatives"] == [[], [], []]


def test_mistakes_and_limits_get_libretranslates_errors(serve):
    url = serve()
    for fields, problem in [
        ({"q": ""}, "Invalid request: missing q parameter"),
        ({"q": []}, "Invalid request: missing q parameter"),
        ({"source": None}, "Invalid request: missing source parameter"),
        ({"target": "xx"}, "xx is not supported"),
        ({"source": "fr", "target": "en"}, "en is not available as a target language from fr"),
        ({"format": "pdf"}, "pdf format is not supported"),
        ({"alternatives": "many"}, "alternatives parameter is not a number"),
        ({"alternatives": 11}, "alternatives parameter must be <= 10"),
        ({"q": [DOG, 5]}, "q parameter is not text"),
        ({"target": ["fr"]}, "target parameter is not text"),
        ({"q": "\ud83d"}, "half of a character"),
        ({"q": ["a"] * 1001}, "request (1001) exceeds text limit (1000)"),
        ({"q": ["a" * 25_001] * 2}, "request (50002) exceeds text limit (50000)"),
    ]:
        answer = post(url, **{"q": DOG} | fields)
        assert answer.status_code == 400 and problem in answer.json()["error"], fields
    for body, kind, status in [
        (b"{", "application/json", 400),
        (b"[" * 100_000, "application/json", 400),
        (b"q=%E9&source=en&target=fr", "application/x-www-form-urlencoded", 400),
        (b"junk", "multipart/form-data", 400),
        (b"junk", "multipart/form-data; boundary=x", 400),
        (b" " * (limits.BODY_BYTES + 1), "application/json", 413),
        (iter([b" " * limits.BODY_BYTES, b" "]), "application/json", 413),
    ]:
        answer = requests.post(f"{url}/translate", body, headers={"Content-Type": kind})
        assert (answer.status_code, list(answer.json())) == (status, ["error"])
    for route, status in ("translate", 405), ("docs", 404):
        answer = requests.get(f"{url}/{route}")
        assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert post(url, q=["a"] * limits.TEXTS).ok


def test_several_systems_answer_to_the_codes_that_clients_send(serve, baseline):
    served = []
    for target in "fr", "pt-BR", "zh", "zh-TW":
        (one,) = load([baseline])
        one.target = target
        one.batcher.translator.learn("which", target, save=False)
        served.append(one)
    url = serve(served=served)
    english, *_ = requests.get(f"{url}/languages").json()
    assert english["targets"] == ["fr", "pt", "pt-BR", "zh", "zh-Hans", "zh-Hant", "zh-TW"]
    for system, codes in {
        "fr": ["FR", "fr_FR", "fr-CA", "fra"],
        "pt-BR": ["pt", "pt_BR", "pt-br", "pb"],
        "zh": ["zh", "zh-Hans", "zh_CN"],
        "zh-TW": ["zh-Hant", "zh_Hant", "zt"],
        None: ["pt-PT", "de_DE", "../fr", "-"],
    }.items():
        for code in codes:
            assert post(url, q="which", source="en_US", target=code).json().get("translatedText") == system


def test_suggestions_are_learnt_and_kept(serve, baseline):
    url = serve("key")
    assert post(url, "suggest", q=DOG, s="Non.").status_code == 400
    assert post(url, "suggest", q=DOG, s=" ", api_key="key").status_code == 400
    refusal = post(url, "suggest", q=DOG, s="Le <script>chien</script>.", api_key="key")
    assert refusal.status_code == 400 and "tag <script> added" in refusal.json()["error"]
    assert post(url, "suggest", q=DOG, s="Le toutou.\n", api_key="key").json() == {"success": True}
    assert post(url, "suggest", q=DOG, s="Le cabot.", context="slang", api_key="key").ok
    assert post(url, q=DOG, api_key="key").json() == {"translatedText": "Le toutou."}
    assert post(url, q=DOG, context="slang", api_key="key").json() == {"translatedText": "Le cabot."}
    assert Translator(baseline).translate(DOG) == "Le toutou."
    assert len(corrections(baseline)) == 2


def test_another_site_cannot_teach(serve, baseline):
    url, fields = serve(), {"q": DOG, "s": "Non.", **PAIR}
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Origin": "http://other.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.other.example"},
    ):
        assert requests.post(f"{url}/suggest", fields, headers=headers).status_code == 403
    plain = requests.post(f"{url}/suggest", json.dumps(fields), headers={"Content-Type": "text/plain"})
    assert plain.status_code == 400
    assert requests.get(f"{url}/suggest", fields).status_code == 405
    assert not corrections(baseline)
    assert requests.post(f"{url}/suggest", fields, headers={"Origin": url}).ok
    assert "access-control-allow-origin" not in requests.get(f"{url}/languages").headers
    assert post(serve("key"), q=DOG, api_key="key", headers={"Host": "mt.example"}).ok


def test_concurrent_clients_get_their_own_answers(serve, baseline):
    url = serve()

    def work(number):
        source, target = f"The dog sees {number} cats.", f"Le chien en voit {number} !"
        return (
            post(url, "suggest", q=source, s=target).ok
            and post(url, q=source).json()["translatedText"] == target
        )

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(work, range(48)))
    assert len({line["source"] for line in corrections(baseline)}) == 48


def test_a_glossary_for_each_system(serve, baseline, tmp_path):
    (terms := tmp_path / "terms.tsv").write_text("dog\ttoutou\n", encoding="utf-8")
    assert "toutou" in post(serve(served=load([baseline], [terms])), q=DOG).json()["translatedText"]
    with pytest.raises(UserError, match="one --glossary for each"):
        load([baseline, baseline], [terms])
    with pytest.raises(UserError, match="second system from en to fr"):
        load([baseline, baseline])


def test_mistakes_at_the_start(phraseloom, baseline):
    with pytest.raises(UserError, match="needs a key"), reserved("0.0.0.0", 0, ""):
        pass
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = phraseloom("serve", baseline, "--port", port, fails=True).stderr
    assert message == f"error: port {port} is in use. Stop what uses it, or give another --port.\n"
