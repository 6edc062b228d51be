"""Settings of a pretrained translation model."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting

PRETRAINED = "pretrained"  # the name of the section, of the feature, of its system and of the model's folder
TRAINING = "epochs", "max_steps", "batch_symbols", "learning_rate", "dropout"


@dataclass(frozen=True)
class PretrainedSettings(Checked):
    model: str = setting("", "A Hugging Face translation model: its name on the hub, or its folder.")
    revision: str = setting("main", "The branch, tag or commit of a model on the hub.")
    prefix: str = setting("", "Text to put before each input. By default, the model's own for the pair.")
    source_code: str = setting("", "The model's code for the source language, if it is not found by itself.")
    target_code: str = setting("", "Likewise for the target language, such as arb_Arab or >>por<<.")
    fine_tune: bool = setting(True, "Train the model further on the corpus.")
    epochs: int = setting(5, "Passes over the corpus, in fine-tuning.", minimum=1, maximum=1_000)
    max_steps: int = setting(1_000, "Most updates, however large the corpus.", minimum=1, maximum=10_000_000)
    batch_symbols: int = setting(400, "Target subwords in an update.", minimum=1, maximum=1_000_000)
    learning_rate: float | None = setting(
        None,
        "The highest rate, relative to the size of a tensor's weights. By default 0.006 for T5, else 0.001.",
        exclusiveMinimum=0,
        maximum=1,
    )
    dropout: float = setting(0.1, "Dropout in fine-tuning.", minimum=0, exclusiveMaximum=1)
    translations: int = setting(2, "The model's translations of each sentence.", minimum=1, maximum=100)
    rerank_size: int = setting(
        1,
        "The decoder's translations that compete with those. The model scores each.",
        minimum=1,
        maximum=1_000,
    )

    def idle(self) -> dict[str, str]:
        return {} if self.fine_tune else dict.fromkeys(TRAINING, "without fine-tuning")
