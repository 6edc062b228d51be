"""Settings of phrase extraction."""

from dataclasses import dataclass

from phraseloom.settings import setting


@dataclass(frozen=True)
class ExtractSettings:
    max_length: int = setting(7, "Most words in a phrase, on either side.", minimum=1, maximum=20)
