"""Learning how a language negates, from the translations of another language's negated sentences."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from phraseloom.text.marks import is_word
from phraseloom.text.negation import Negations, signs_of

FEWEST_TIMES, LEAST_SHARE = 4, 0.01  # of the negated sentences, that a sign must explain
SURE_WORD, SURE_AFFIX = 0.55, 0.75  # of the sentences with a sign, the share that must be negated
MOST_SIGNS = 60

Sentence = Sequence[str]


def learn_signs(pairs: Sequence[tuple[Sentence, Sentence]], known: Negations, listed: Negations) -> list[str]:
    """The words and affixes that negate the pairs' second sides, beside the `listed` words.

    `known` tells which first sides are negated. Each sign is taken for the sentences that no earlier one
    explains. So German `gefunden` is none, although it mostly follows `nicht`.
    """
    left = [
        (
            any(map(known.is_word, ours)),
            frozenset(chain.from_iterable(map(signs_of, filter(is_word, theirs)))),
        )
        for ours, theirs in pairs
        if not any(map(listed.is_word, theirs))
    ]
    fewest = max(FEWEST_TIMES, LEAST_SHARE * sum(any(map(known.is_word, ours)) for ours, _ in pairs))
    having = Counter(chain.from_iterable(signs for _, signs in left))
    negated = Counter(chain.from_iterable(signs for is_negated, signs in left if is_negated))
    found: list[str] = []

    def is_sure(sign: str) -> bool:
        return negated[sign] >= max(fewest, having[sign] * (SURE_AFFIX if "-" in sign else SURE_WORD))

    while len(found) < MOST_SIGNS and (sure := list(filter(is_sure, negated))):
        found.append(best := max(sure, key=lambda sign: (2 * negated[sign] - having[sign], len(sign), sign)))
        for is_negated, signs in left:
            if best in signs:
                having.subtract(signs)
                negated.subtract(signs if is_negated else ())
        left = [sentence for sentence in left if best not in sentence[1]]
    return found
