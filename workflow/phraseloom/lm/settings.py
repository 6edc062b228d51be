"""Settings of the n-gram language model."""

from dataclasses import dataclass

from phraseloom.settings import setting


@dataclass(frozen=True)
class LanguageModelSettings:
    order: int = setting(5, "Longest n-gram.", minimum=1, maximum=12)
