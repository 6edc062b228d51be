"""What a translation leaves for a person to do."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def is_exact(text: str, references: Sequence[str]) -> bool:
    """Whether `text` equals a reference, white space apart."""
    return text.split() in map(str.split, references)


def keystrokes(start: str, references: Sequence[str]) -> int:
    """The fewest characters to insert, delete or replace to get a reference. A bad start is thrown away."""
    texts = [" ".join(one.split()) for one in references if one.strip()]
    return min(
        (min(Levenshtein.distance(" ".join(start.split()), one), len(one)) for one in texts), default=0
    )
