"""How candidate terms are used in the training sentences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from phraseloom.corpus.examples import COLUMNS, open_examples
from phraseloom.glossary.forms import Pair
from phraseloom.glossary.polarity import Negators, leaves_one_out
from phraseloom.glossary.shape import HYPHENS
from phraseloom.progress import Progress
from phraseloom.text.negation import Negations
from phraseloom.text.scripts import find_unspaced


class Occurrence(NamedTuple):
    """Where a phrase stands in a sentence."""

    is_in_a_word: bool  # as `e` and `mail` are in `e-mail`
    negators: Negators


class PhraseUsage:
    """Counts the sentences that hold each of some phrases, and notes the words that stand beside them."""

    def __init__(self, phrases: Iterable[str], binds: Callable[[str], bool], negations: Negations) -> None:
        self.sentences: Counter[str] = Counter()
        self._phrases = set(phrases)
        self._binds, self.negations = binds, negations
        self._prefixes = {
            " ".join(phrase.split(" ")[:size])
            for phrase in self._phrases
            for size in range(1, phrase.count(" ") + 2)
        }
        self._neighbours: dict[str, tuple[str, str]] = {}  # "" once they have differed

    def add(self, sentence: str) -> dict[str, Occurrence]:
        """Count a sentence, and return the phrases in it."""
        tokens, found = ["", *sentence.split(" "), ""], dict[str, Occurrence]()
        negators = [at for at, token in enumerate(tokens) if self.negations.is_word(token)]
        for start in range(1, len(tokens) - 1):
            phrase, end = tokens[start], start + 1
            while phrase in self._prefixes:
                if phrase in self._phrases:
                    if phrase not in found or found[phrase].is_in_a_word:
                        around = Negators.around(start, end, negators)
                        found[phrase] = Occurrence(
                            tokens[start - 1] in HYPHENS or tokens[end] in HYPHENS, around
                        )
                    self._note(phrase, tokens[start - 1], tokens[end])
                phrase, end = f"{phrase} {tokens[end]}", end + 1
        self.sentences.update(found.keys())
        return found

    def _note(self, phrase: str, left: str, right: str) -> None:
        before, after = self._neighbours.get(phrase, (left, right))
        self._neighbours[phrase] = (left if left == before else "", right if right == after else "")

    def is_fragment(self, phrase: str) -> bool:
        """Whether `phrase` recurs, but only ever inside one longer expression."""
        return self.sentences[phrase] > 1 and any(map(self._binds, filter(None, self._neighbours[phrase])))


@dataclass
class Usage:
    source: PhraseUsage
    target: PhraseUsage
    total: int = 0
    together: Counter[Pair] = field(default_factory=Counter)
    whole: set[Pair] = field(default_factory=set)  # pairs that make up a segment by themselves
    examples: dict[Pair, Pair] = field(default_factory=dict)  # the shortest segment with more than the pair
    negated: Counter[Pair] = field(default_factory=Counter)  # sentences where the pair leaves out a negation

    def add(self, pair: Pair, source: Occurrence, target: Occurrence) -> None:
        self.together[pair] += 1
        if self.source.negations.words and self.target.negations.words:
            self.negated[pair] += leaves_one_out(source.negators, target.negators)

    def loses_negation(self, pair: Pair) -> bool:
        return 2 * self.negated[pair] > self.together[pair]

    def is_fragment(self, pair: Pair) -> bool:
        """Whether the pair is cut from something longer. Two single words that both are still match."""
        cut = self.source.is_fragment(pair[0]), self.target.is_fragment(pair[1])
        single = not any(" " in phrase or find_unspaced(phrase) for phrase in pair)
        return any(cut) and not (single and all(cut))


def _rows(path: Path) -> Iterator[tuple[str, ...]]:
    with open_examples(path) as file:
        progress = Progress("Counting terms", file.metadata.num_rows)
        for batch in file.iter_batches(columns=list(COLUMNS)):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
            progress.advance(len(batch))


def survey(path: Path, pairs: Iterable[Pair], source: PhraseUsage, target: PhraseUsage) -> Usage:
    """One pass over the examples at `path`."""
    translations = defaultdict(set)
    for phrase, translation in pairs:
        translations[phrase].add(translation)
    usage = Usage(source, target)
    for source_text, target_text, source_tokens, target_tokens in _rows(path):
        usage.total += 1
        in_target = target.add(target_tokens)
        for phrase, place in source.add(source_tokens).items():
            for translation in translations[phrase] & in_target.keys():
                if place.is_in_a_word and in_target[translation].is_in_a_word:
                    continue
                pair = phrase, translation
                usage.add(pair, place, in_target[translation])
                if pair == (source_tokens, target_tokens):
                    usage.whole.add(pair)
                elif pair not in usage.examples or len(source_text) < len(usage.examples[pair][0]):
                    usage.examples[pair] = source_text, target_text
    return usage


def commonest_short_words(path: Path, side: str) -> frozenset[str]:
    """A stand-in for a list of function words: the very short words in a twentieth of the sentences."""
    with open_examples(path) as file:
        lines = file.read_row_group(0, [f"{side}_tokens"]).column(0).to_pylist()
    counts = Counter(token for line in lines for token in set(line.split(" ")))
    return frozenset(
        word for word, count in counts.items() if len(word) <= 3 and count > max(len(lines) / 20, 50)
    )
