import pytest
import yaml

from phraseloom.corpus.model_choice import model_to_try
from phraseloom.corpus.starter import write_config
from phraseloom.formats.settings import ReadSettings


@pytest.mark.parametrize(
    ("source", "target", "model"),
    [
        ("en", "de_AT", "opus-mt-en-de"),
        ("fr", "en_GB", "opus-mt-fr-en"),
        ("en", "pl", "m2m100_418M"),
        ("de", "fr", "m2m100_418M"),
        ("ja", "zh_TW", "nllb-200-distilled-600M"),
        ("fr", "bm", "nllb-200-distilled-600M"),
    ],
)
def test_the_smallest_model_that_knows_the_pair_is_named(source, target, model):
    assert model_to_try(source, target).model.endswith(f"/{model}")


def test_init_names_it_with_its_licence_in_a_line_to_uncomment(tmp_path):
    (corpus := tmp_path / "pairs.csv").write_text("fr,bm\nBonjour,I ni ce\n")
    write_config((str(corpus),), "fr", "bm", config := tmp_path / "config.yaml", ReadSettings())
    text = config.read_text()
    assert "pretrained" not in yaml.safe_load(text) and "no commercial use" in text
    named = yaml.safe_load(text.replace("# pretrained:", "pretrained:"))["pretrained"]
    assert named == {"model": "facebook/nllb-200-distilled-600M"}
