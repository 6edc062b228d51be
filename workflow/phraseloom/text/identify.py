"""A rough test of a text's language, by its script and its function words."""

import re
from collections import Counter
from collections.abc import Sequence

import regex

from phraseloom.text.languages import all_clues, clues

_SAMPLE = 20_000  # characters
_LEAST_SHARE = 0.12  # of a text's words that must be another language's function words
_ENOUGH_WORDS = 60  # to hold some function words of its language


def _words(texts: Sequence[str]) -> Counter[str]:
    text = re.sub(r"<[^<>]*>|\{[^{}]*\}|`[^`]*`|\S*[/%=]\S*", " ", " ".join(texts)[:_SAMPLE])
    return Counter(regex.findall(r"[\p{L}\p{M}]+", text.lower()))


def _signs(words: Counter[str], language: str) -> int:
    """How many `words` are function words of `language`, or where none are listed, are in its own script."""
    script, listed = clues(language)
    if listed or script == "Latin":
        return sum(words[word] for word in listed)
    return sum(count for word, count in words.items() if regex.search(rf"\p{{{script}}}", word))


def shows_language(texts: Sequence[str], language: str) -> bool:
    """Whether `texts` have the script or some function words of `language`, and are in no other."""
    return _signs(_words(texts), language) > 0 and not is_foreign(texts, language)


def is_foreign(texts: Sequence[str], language: str) -> bool:
    """Whether `texts` are plainly not in `language`, by their script or their function words."""
    words, (script, listed) = _words(texts), clues(language)
    total, own = words.total(), _signs(words, language)
    if script == "Latin":
        letters = regex.findall(r"(\p{Latin})|\p{L}", "".join(words.elements()))
        if 3 * letters.count("") > len(letters):
            return True
    best = max(sum(words[word] for word in other.words - listed) for other in all_clues().values())
    return best > 2 * own and best >= max(2, total * _LEAST_SHARE)


def lacks_function_words(texts: Sequence[str], language: str) -> bool:
    """Whether running text is long enough to have some of those of `language`, and has next to none."""
    words = _words(texts)
    can_tell = words.total() >= _ENOUGH_WORDS and len(clues(language).words) > 20
    return can_tell and _signs(words, language) < words.total() * _LEAST_SHARE / 3
