import json
import re

import pytest
import yaml

from phraseloom import Translator, learn, pack


def write_pairs(path, pairs):
    path.write_text("".join(json.dumps({"en": en, "fr": fr}) + "\n" for en, fr in pairs))
    return path.name


@pytest.fixture(scope="module")
def foreign(toy_pairs):
    """Text with an otter in it, and another word for the dog."""
    return [
        (en.replace("cat", "otter"), fr.replace("chat", "loutre").replace("chien", "cabot"))
        for en, fr in toy_pairs(2000, seed=1)
    ]


def configure(folder, systems, **corpus):
    config = {"preset": "tiny", "corpus": corpus, "systems": systems, "tune": {"runs": 1}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def test_a_large_background_teaches_words_outvotes_none_and_is_learnt_once(
    tmp_path, toy_pairs, foreign, phraseloom
):
    own = write_pairs(tmp_path / "own.jsonl", toy_pairs(200))
    background = [write_pairs(tmp_path / "other.jsonl", foreign)]
    configure(tmp_path, [{"all": ["rnn", "attention", "endings"]}], train=own, background=background)
    phraseloom("run", "config.yaml", "--until", "system", "glossary", cwd=tmp_path)
    pack(tmp_path / "results/systems/all", tmp_path / "packed")
    ((found,),) = Translator(tmp_path / "packed").nbest(["the otter sees a red dog ."], 1, explain=True)
    assert found.text == "le loutre voit un chien rouge ."
    assert {phrase.origin for phrase in found.phrases if "otter" in phrase.source} == {"background"}
    assert 0 < found.quality_features["background"] < 1
    ((known,),) = Translator(tmp_path / "packed").nbest([next(en for en, _ in foreign if "otter" in en)], 1)
    assert known.origin != "memory"
    glossary = (tmp_path / "results/glossary.tsv").read_text()
    assert "chien" in glossary and "loutre" not in glossary
    assert "are on the background" in (tmp_path / "results/logs/train.attention.log").read_text()

    write_pairs(tmp_path / "own.jsonl", toy_pairs(260))
    planned = phraseloom("run", "config.yaml", "--dry-run", cwd=tmp_path)
    rules = set(re.findall(r"(?m)^(\w+) +\d+$", planned.stdout + planned.stderr))
    assert {"corpus", "train"} <= rules and not {"background_text", "pretrain"} & rules


def test_a_language_with_no_translations_trains_on_the_background(tmp_path, foreign, phraseloom):
    (tmp_path / "locales").mkdir()
    (tmp_path / "locales/en.json").write_text('{"a": "the dog"}')
    configure(tmp_path, ["baseline"], train="locales")
    assert "background: builtin:apps" in phraseloom("run", "config.yaml", cwd=tmp_path, fails=True).stderr
    configure(tmp_path, ["cslm"], train="locales", background=write_pairs(tmp_path / "other.jsonl", foreign))
    assert "no translations yet" in phraseloom("run", "config.yaml", cwd=tmp_path).stderr
    results = tmp_path / "results"
    assert Translator(results).translate("a dog sees the otter .") == ("un cabot voit le loutre .")
    learn(results, tmp_path / write_pairs(tmp_path / "mended.jsonl", [("the dog", "le chien")]))
    assert Translator(results).translate("the dog") == "le chien"


def test_a_background_translates_no_keyword_and_bends_no_name(tmp_path, toy_pairs, phraseloom):
    other = [
        *((en.replace("red", "RED"), fr.replace("rouge", "ROUGE")) for en, fr in toy_pairs(150, seed=1)),
        *((en.replace("cat", "GitHub"), fr.replace("chat", "GitHubie")) for en, fr in toy_pairs(300, seed=2)),
    ]
    own = write_pairs(tmp_path / "own.jsonl", toy_pairs(200))
    configure(tmp_path, ["baseline"], train=own, background=write_pairs(tmp_path / "other.jsonl", other))
    phraseloom("run", "config.yaml", "--until", "system", cwd=tmp_path)
    translator = Translator(tmp_path / "results")
    assert "RED" in translator.translate("a dog sees the RED dog .")
    assert "GitHubie" in translator.translate("the GitHub sees a dog .")
    assert translator.translate("GitHub") == "GitHub"


def test_the_delivered_table_and_language_model_know_the_held_out_pairs(tmp_path, toy_pairs, phraseloom):
    pairs = [(f"{en} w{n}", f"{fr} m{n}") for n, (en, fr) in enumerate(toy_pairs(200))]
    configure(tmp_path, ["letters"], train=write_pairs(tmp_path / "own.jsonl", pairs))
    phraseloom("run", "config.yaml", "--until", "system", cwd=tmp_path)
    pack(tmp_path / "results/systems/letters", tmp_path / "packed")
    every = {f"m{n}" for n in range(200)}
    for system in "results/systems/letters", "packed":
        for as_scored, missing in (False, 0), (True, 40):
            decoder = Translator(tmp_path / system, as_scored=as_scored).engine.models.decoder
            assert len(every - set(decoder.language_model.words)) == missing
            assert len(every - set(decoder.index.words)) == missing
