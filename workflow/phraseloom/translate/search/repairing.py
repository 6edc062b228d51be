"""Choosing the repairs of a task's close matches that are worth searching."""

from collections import Counter
from collections.abc import Iterator, Sequence

from phraseloom.memory.choice import Match
from phraseloom.memory.links import Linked, normal_form
from phraseloom.memory.repair import GAP, Hole, Kept, Slight, Template, templates
from phraseloom.text.inflection import is_content_word
from phraseloom.text.languages import clues
from phraseloom.text.marks import is_word
from phraseloom.translate.models import Models
from phraseloom.translate.read.tasks import Task
from phraseloom.translate.read.terms import missing_terms
from phraseloom.translate.search.competing import Repair

MATCHES = 2  # of a task
CLOSE = 0.85  # from this similarity on, a match is always tried
LONGEST_PARTICLE = 3  # letters of a function word whose absence changes no translation


class Repairer:
    def __init__(self, models: Models) -> None:
        self.linker, self.polarity = models.linker, models.polarity
        particles = {word for word in clues(models.pipeline.source).words if len(word) <= LONGEST_PARTICLE}
        self._is_slight = Slight(particles - self.polarity.ours.words, self._is_known)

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
            intact = self._protected([token for part in parts for token in part]) == self._protected(tokens)
            if intact and (same_words or self._keeps_meaning(tokens, template, linked)):
                yield Repair(sentence, template, match.similarity, len(tokens), same_words)

    def _keeps_meaning(self, tokens: Sequence[str], template: Template, match: Linked) -> bool:
        """Whether the words that stay say as much as the tokens that are not translated afresh."""
        holes = {at for part in template if isinstance(part, Hole) for at in range(part.start, part.end)}
        kept = [part for part in template if isinstance(part, Kept)]
        ours = {at: token for at, token in enumerate(tokens) if at not in holes}
        theirs = [pair for part in kept for pair in zip(part.tokens, part.origins, strict=True)]
        if not self.polarity.is_kept(list(ours.values()), [token for token, _ in theirs]):
            return False
        # A word without a link may have gone with a part of the target that is replaced.
        linked = {normal_form(word) for word, places in zip(match.source, match.links, strict=True) if places}
        language = self.linker.pipeline.source
        loose = {normal_form(word) for word in ours.values() if is_content_word(word, language)} - linked
        spare = sum(is_word(token) for token, origin in theirs if origin == GAP)
        return len(loose) <= spare or sum(len(part.tokens) for part in kept) == len(match.target)

    def _protected(self, tokens: Sequence[str]) -> Counter[tuple[str, bool]]:
        """The stand-ins, numbers and brackets, which a repair must neither lose nor add."""
        return Counter(filter(None, map(self.linker.pipeline.protected, tokens)))


def _shares_half(tokens: Sequence[str], match: Match) -> bool:
    """Whether enough may be kept, which is quicker to see in the text than by linking it."""
    words, text = set(map(normal_form, tokens)), match.pair.source.lower()
    return 2 * sum(word[0] == "{" or word in text for word in words) >= len(words)
