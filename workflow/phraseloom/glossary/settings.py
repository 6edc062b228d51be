"""Settings of the exported glossary."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting


@dataclass(frozen=True)
class GlossarySettings(Checked):
    """Which phrase pairs the glossary keeps."""

    max_entries: int = setting(20000, "Keep at most this many pairs, the most significant.", minimum=1)
    max_words: int = setting(4, "The longest source phrase, in words.", minimum=1)
    max_translations: int = setting(3, "The most translations of one phrase.", minimum=1)
    min_count: int = setting(2, "How often a pair must occur.", minimum=1)
    min_probability: float = setting(
        0.1, "The lowest translation probability, in either direction.", minimum=0, maximum=1
    )
    significance: float = setting(
        0.0,
        "How far -ln p of Fisher's exact test must exceed that of two phrases seen once, together.",
    )
    neural_drop: float = setting(
        0.05,
        "The share of candidates dropped for the lowest lexical and network scores.",
        minimum=0,
        maximum=1,
    )
