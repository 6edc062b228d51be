"""Settings of phrase extraction."""

from dataclasses import dataclass

from phraseloom.settings import Checked, setting

LETTER_COLUMNS = ("letters_length", "letters_common", "letters_lift")  # of the table; see `letters`
OUTSIDE = "outside"  # a column: -1 for a pair that only the background has, and 0 for the user's own


@dataclass(frozen=True)
class ExtractSettings(Checked):
    max_length: int = setting(7, "Most words in a phrase, on either side.", minimum=1, maximum=20)


@dataclass(frozen=True)
class PruneSettings(Checked):
    keep: float = setting(
        0.2, "Share of the table's rows that a pruned system keeps.", exclusiveMinimum=0, maximum=1
    )
