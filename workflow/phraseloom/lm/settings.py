"""Settings of the n-gram language model, and of the data selection that rests on it."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting


@dataclass(frozen=True)
class LanguageModelSettings(Checked):
    order: int = setting(5, "Longest n-gram.", minimum=1, maximum=12)
    prune: int = setting(
        0, "Drop the n-grams of three words or more that occur at most this often.", minimum=0
    )

    def idle(self) -> dict[str, str]:
        return {"prune": "below order 3"} if self.order < 3 else {}


@dataclass(frozen=True)
class SelectSettings(Checked):
    method: str = setting(
        "none",
        "Keep the training text that is most like the dev set, judged by the source or by both sides.",
        enum=["none", "monolingual", "bilingual"],
    )
    keep: float = setting(
        0.5, "Share of the pairs, and of any monolingual text, to keep.", exclusiveMinimum=0, maximum=1
    )
    order: int = setting(3, "Longest n-gram of the models that judge.", minimum=1, maximum=12)
    background_pairs: int = setting(
        200_000,
        "Most background pairs in the table and the language model: those most like yours.",
        minimum=1,
    )

    def idle(self) -> dict[str, str]:
        return dict.fromkeys(["keep", "order"], "without a `method`") if self.method == "none" else {}
