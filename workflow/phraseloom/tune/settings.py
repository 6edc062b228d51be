"""Settings of tuning."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting


@dataclass(frozen=True)
class TuneSettings(Checked):
    optimizer: str = setting(
        "mira", "How the weights are fitted to the lists.", enum=["mert", "mira", "risk"]
    )
    runs: int = setting(3, "Tuning runs, each with its own seed.", minimum=1, maximum=1_000)
    rounds: int = setting(10, "Most times that a run fits the weights and decodes again.", minimum=0)
    nbest: int = setting(
        100, "Translations of each dev sentence that a round adds.", minimum=2, maximum=100_000
    )
    min_gain: float = setting(0.05, "Stop when the lists promise a smaller gain than this.", minimum=0)
    restarts: int = setting(8, "MERT: random starting points in each round.", minimum=0, maximum=10_000)
    epochs: int = setting(60, "MIRA: passes over the lists in each round.", minimum=1, maximum=100_000)
    step_limit: float = setting(0.01, "MIRA: the largest step, C.", exclusiveMinimum=0, maximum=1_000)
    reranking: str = setting(
        "risk",
        "How all weights are fitted again for sentence scorers: by minimum risk, or as in `optimizer`.",
        enum=["risk", "mert", "mira"],
    )
    metric: str = setting(
        "auto",
        "What tuning maximises. auto: BLEU for tokenised text, chrF for a small dev set, else both.",
        enum=["auto", "bleu", "chrf", "both"],
    )

    def idle(self) -> dict[str, str]:
        if "mira" in (self.optimizer, self.reranking):
            return {}
        return dict.fromkeys(["epochs", "step_limit"], "without MIRA")
