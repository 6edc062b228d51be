"""Settings of a pretrained translation model."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting

PRETRAINED = "pretrained"  # the name of the section, of the feature, of its system and of the model's folder


@dataclass(frozen=True)
class PretrainedSettings(Checked):
    model: str = setting("", "A Hugging Face translation model: its name on the hub, or its folder.")
    revision: str = setting("main", "The branch, tag or commit of a model on the hub.")
    prefix: str = setting("", "Text to put before each input. By default, the model's own for the pair.")
    source_code: str = setting("", "The model's code for the source language, if it is not found by itself.")
    target_code: str = setting("", "Likewise for the target language, such as arb_Arab or >>por<<.")
    translations: int = setting(
        4, "Translations of each sentence that phrases are taken from.", minimum=1, maximum=100
    )
    rerank_size: int = setting(
        10,
        "Length of the n-best lists of a system that has it, in place of those in `decode`.",
        minimum=1,
        maximum=1_000,
    )
