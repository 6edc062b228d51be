"""Choosing the repairs of a task's close matches that are worth searching."""

from collections import Counter
from collections.abc import Iterator, Sequence

from phraseloom.memory.links import Linker, normal_form
from phraseloom.memory.matches import Match
from phraseloom.memory.repair import Hole, Slight, Template, templates
from phraseloom.text.languages import clues
from phraseloom.text.negation import negations
from phraseloom.translate.read.tasks import Task
from phraseloom.translate.read.terms import missing_terms
from phraseloom.translate.search.competing import Repair

MATCHES = 2  # of a task
CLOSE = 0.85  # from this similarity on, a match is always tried
LONGEST_PARTICLE = 3  # letters of a function word whose absence changes no translation


class Repairer:
    def __init__(self, linker: Linker) -> None:
        self.linker, language = linker, linker.pipeline.source
        particles = {word for word in clues(language).words if len(word) <= LONGEST_PARTICLE}
        self._is_slight = Slight(particles - negations(language).words, self._is_known)

    def _is_known(self, word: str) -> bool:
        return self.linker.dictionary.certainty(word) > 0

    def __call__(self, task: Task, sentence: int) -> list[Repair]:
        """Distinct repairs, for the list of number `sentence`."""
        found: dict[Template, Repair] = {}
        for match in task.matches[:MATCHES]:
            if match.similarity >= CLOSE or _shares_half(task.source.tokens, match):
                for repair in self._repairs(task, match, sentence):
                    found.setdefault(repair.template, repair)
        return list(found.values())

    def _repairs(self, task: Task, match: Match, sentence: int) -> Iterator[Repair]:
        tokens, linked = task.source.tokens, self.linker.link(match.pair)
        if not linked or linked.source == linked.target:  # too long, or never translated
            return
        terms = missing_terms(task.terms, linked.target, self.linker.pipeline)
        lacking = {at for term in terms for at in range(term.start, term.end)}
        same_words = list(map(normal_form, tokens)) == list(map(normal_form, linked.source)) and not lacking
        for template in templates(tokens, linked, lacking, self._is_slight):
            parts = (tokens[one.start : one.end] if isinstance(one, Hole) else one.tokens for one in template)
            if self._protected([token for part in parts for token in part]) == self._protected(tokens):
                yield Repair(sentence, template, match.similarity, len(tokens), same_words)

    def _protected(self, tokens: Sequence[str]) -> Counter[tuple[str, bool]]:
        """The stand-ins, numbers and brackets, which a repair must neither lose nor add."""
        return Counter(filter(None, map(self.linker.pipeline.protected, tokens)))


def _shares_half(tokens: Sequence[str], match: Match) -> bool:
    """Whether enough may be kept, which is quicker to see in the text than by linking it."""
    words, text = set(map(normal_form, tokens)), match.pair.source.lower()
    return 2 * sum(word[0] == "{" or word in text for word in words) >= len(words)
