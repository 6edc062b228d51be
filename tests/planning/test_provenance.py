import json
import os
import time

from phraseloom.planning.snakemake import provenance
from phraseloom.planning.snakemake.provenance import Digests, Provenance


def test_a_remembered_digest_gives_way_to_a_file_of_the_same_size_and_date(tmp_path, monkeypatch):
    monkeypatch.setattr(provenance, "CLOCK_TICK", -1)
    (file := tmp_path / "text").write_text("one")
    dates, digests = file.stat(), Digests(tmp_path / "digests.json")
    first = digests(file)
    digests.save()
    assert first in (tmp_path / "digests.json").read_text()
    while file.stat().st_ctime_ns == dates.st_ctime_ns:
        time.sleep(0.01)
        file.write_text("two")
    os.utime(file, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert Digests(tmp_path / "digests.json")(file) != first


def test_a_recipe_does_not_depend_on_the_folders_name():
    def recipe(output):
        model = f"{output}/models/rnn"
        settings = {"target": "fr", "arguments": ["--model", model, json.dumps({"rnn": [model]})]}
        return Provenance(output).recipe("phraseloom", settings, [model], [model])

    assert recipe("fr") == recipe("/data/l'été") == recipe("rnn")
    assert recipe("fr").settings["arguments"][1] == "models/rnn"
