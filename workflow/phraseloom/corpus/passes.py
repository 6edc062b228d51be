"""The passes over a corpus's pairs: cleaning them, holding some out, and learning their case and style.

Pairs go through a scratch file rather than memory.
"""

import json
from array import array
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from phraseloom.corpus import holdout
from phraseloom.corpus.account import ALSO_EVALUATED, CleaningReport
from phraseloom.corpus.candidates import Candidate, background_pairs, source_key
from phraseloom.corpus.cleaning import judged, normalized, normalized_pairs, written_pairs
from phraseloom.corpus.corrections import digest, parse_corrections, read_file
from phraseloom.corpus.diagnosis import watch
from phraseloom.corpus.folder import DEV, CorpusFolder, Written, read_set, set_names
from phraseloom.corpus.settings import PrepareSettings
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import Request, Unit, describe_counts
from phraseloom.formats.corpora.reading import read_units
from phraseloom.formats.corpora.sources import Spec
from phraseloom.progress import Progress
from phraseloom.shards import dealt_lines
from phraseloom.text.casing import CaseCounts
from phraseloom.text.learnt_negation import learn_signs
from phraseloom.text.markup.style import StyleCounts
from phraseloom.text.pipeline import TextPipeline
from phraseloom.text.segment import Segment

TUNING_PAIRS = 1_000  # the background makes a smaller dev set up to this
_TRUECASING_PAIRS = 500_000  # case is learnt from an even sample of about this many
_STYLE_PAIRS = 30_000  # likewise


Segments = list[tuple[Segment, tuple[str, ...]]]  # each a source and its references


def _next_judged(lines: Iterator[str], parts: Sequence[PathLike]) -> Sequence[str]:
    if len(fields := next(lines, "").split("\t")) != 3:
        raise UserError("and the other parts do not hold this corpus's pairs. Make them again.", parts[0])
    return fields


@dataclass
class Preparation:
    """The state that the passes share."""

    pipeline: TextPipeline
    settings: PrepareSettings
    seed: int
    account: CleaningReport
    scratch: IO[str]
    written: IO[str] | None  # every pair that was read, as JSON, for the memory
    background: Path | None = None  # a folder from `prepare_background`
    withheld: Container[str] = ()  # the `source_key` of pairs to drop, whatever their translation
    sets: dict[str, Segments] = field(default_factory=dict)
    hashes: "array[int]" = field(default_factory=lambda: array("Q"))  # each candidate's `source_hash`
    chosen: dict[int, str] = field(default_factory=dict)
    held_out: list[tuple[str, str]] = field(default_factory=list)  # the tokens of the chosen sources' pairs

    def _units(self, spec: Spec, skipped: Counter[str]) -> Iterator[Unit]:
        source, target = self.pipeline.source, self.pipeline.target
        units = read_units(spec, Request(source, target, self.settings.read, skipped))
        return watch(units, source, target, self.account.warnings)

    def read_set(self, name: str, spec: Spec) -> None:
        skipped: Counter[str] = Counter()
        units = list(self._units(spec, skipped))
        size, self.sets[name] = max(len(unit.targets) for unit in units), []
        for unit in units:
            source, *references = (normalized(text, self.pipeline) for text in (unit.source, *unit.targets))
            # A segment with fewer references repeats its first, which leaves BLEU and chrF as they are.
            references += references[:1] * (size - len(references))
            self.sets[name].append((Segment(source, unit.context, unit.form), tuple(references)))
        if not any(source.text and any(references) for source, references in self.sets[name]):
            raise UserError(f"the set '{name}' has no pair with text on both sides. Check it.", units[0].path)
        if skipped:
            self.account.warnings.append(f"The set '{name}' was read without: {describe_counts(skipped)}.")

    def _take(self, pair: Written, verdict: Sequence[str], path: PathLike, line: int) -> None:
        """Write a normalised pair to the scratch file, or drop it if `verdict` starts with a reason."""
        self.account.read += 1
        reason, *tokens = verdict
        if reason:
            self.account.drop(reason, path, line, pair.source, pair.target)
            return
        file, context = (" ".join(text.split()) for text in (str(path), pair.context))
        self.scratch.write(
            "\t".join([file, str(line), pair.source, pair.target, *tokens, context, pair.form]) + "\n"
        )
        self.hashes.append(holdout.source_hash(pair.source, self.seed))

    def clean(self, spec: Spec, parts: Sequence[PathLike] = ()) -> None:
        """Write to the scratch file the training pairs that pass the filters. `parts` hold their tokens."""
        evaluated = {
            (source.text, text) for pairs in self.sets.values() for source, texts in pairs for text in texts
        }
        ready, progress = dealt_lines(parts), Progress("Reading", None)
        judge = partial(judged, pipeline=self.pipeline, settings=self.settings.clean)
        for unit in self._units(spec, self.account.skipped):
            progress.advance(note="pairs")
            for whole in written_pairs(unit):
                pairs = list(normalized_pairs(whole, self.pipeline))
                for pair in pairs:
                    reason, *tokens = _next_judged(ready, parts) if parts else judge(pair)
                    if pair[:2] in evaluated or (self.withheld and source_key(pair.source) in self.withheld):
                        reason = reason or ALSO_EVALUATED
                    self._take(pair, (reason, *tokens), unit.path, unit.line)
                if self.written and whole.source.strip() and whole.target.strip():
                    self._remember(whole, pairs, evaluated)

    def _remember(self, whole: Written, pairs: list[Written], evaluated: Container[tuple[str, ...]]) -> None:
        """Keep a pair for the translation memory, with the hashes that tell if it gets held out."""
        assert self.written
        hashes = [holdout.source_hash(pair.source, self.seed) for pair in pairs]
        seen = (whole.source, whole.target) in evaluated or any(pair[:2] in evaluated for pair in pairs)
        for pair in [whole, *pairs] if len(pairs) > 1 else [whole]:
            self.written.write(json.dumps([pair[:4], seen, hashes]) + "\n")

    def memory_pairs(self) -> Iterator[Written]:
        assert self.written
        self.written.seek(0)
        for fields, seen, hashes in map(json.loads, self.written):
            yield Written._make([*fields, seen or any(number in self.chosen for number in hashes)])

    def add_corrections(self, path: Path) -> None:
        """Train on the latest correction of each source too, unless a set has that source."""
        sources = {source.text.casefold() for pairs in self.sets.values() for source, _ in pairs}
        latest = {
            (pair.source, *pair[2:]): (line, pair) for line, pair in parse_corrections(read_file(path), path)
        }
        for line, whole in latest.values():
            before = len(self.hashes)
            for pair in normalized_pairs(whole, self.pipeline):
                verdict = judged(pair, self.pipeline, self.settings.clean)
                is_evaluated = pair.source.casefold() in sources
                self._take(pair, [ALSO_EVALUATED] if is_evaluated else verdict, path, line)
            if len(self.hashes) > before:
                self.account.corrections.append(digest(whole))

    def _candidates(self) -> Iterator[tuple[int, Candidate]]:
        self.scratch.seek(0)
        return zip(self.hashes, map(Candidate.parse, self.scratch), strict=True)

    def choose(self, chosen: dict[int, str]) -> None:
        self.chosen = chosen
        self.sets.update({name: [] for name in chosen.values()})

    def hold_out(self, sizes: Mapping[str, int], train: Path | None) -> None:
        """A source that the background has is never held out, since networks may have learnt it there."""
        known = {source_key(pair.source) for pair in self._background()}
        unfit = [number for number, pair in self._candidates() if known and source_key(pair.source) in known]
        is_sampled = self.account.catalogues and "test" in sizes
        sources = {number: pair.source_tokens for number, pair in self._candidates()} if is_sampled else None
        chosen = holdout.choose(self.hashes, sizes, unfit, sources) if sizes else {}
        if chosen is not None and (self.hashes or self.background):
            self.choose(chosen)
        elif not self._borrow_sets(list(sizes)):
            dropped = f" (dropped: {describe_counts(self.account.dropped)})" if self.account.dropped else ""
            remedy = (
                f"Holding out dev and test needs {holdout.MIN_SOURCES} distinct sources. " if sizes else ""
            )
            raise UserError(
                f"{holdout.TOO_SMALL}: {len(self.hashes)} of its {self.account.read} pairs are usable"
                f"{dropped}. {remedy}Add more text, or check the clean settings.",
                train,
            )

    def _spare(self, name: str) -> Segments:
        """The pairs that the background set aside under this name, less those whose source the user has."""
        if not (self.background and name in set_names(self.background)):
            return []
        own = {source_key(pair.source) for _, pair in self._candidates()}
        own |= {source_key(source.text) for pairs in self.sets.values() for source, _ in pairs}
        spare = read_set(self.background, name)
        pairs = zip(spare.segments(), zip(*spare.references, strict=True), strict=True)
        return [pair for pair in pairs if source_key(pair[0].text) not in own]

    def borrowed(self) -> Segments:
        """Spare pairs for a dev set that is too small to tune on alone."""
        return self._spare(DEV)[: max(TUNING_PAIRS - len(self.sets.get(DEV, ())), 0)]

    def _borrow_sets(self, names: Sequence[str]) -> bool:
        """Take spare pairs as these sets, if there are some."""
        self.sets.update({name: self._spare(name) for name in names})
        self.account.warnings.append(
            f"Too few pairs of your own can be held out, so the background gives {' and '.join(names)}. "
            "Scores on those say how well its text is translated, not yours."
        )
        return bool(names) and all(self.sets[name] for name in names)

    def _background(self) -> Iterator[Candidate]:
        return background_pairs(self.background) if self.background else iter(())

    def _sample(self, size: int) -> Iterator[Candidate]:
        taken = islice(self._candidates(), 0, None, len(self.hashes) // size + 1)
        return (pair for number, pair in taken if number not in self.chosen)

    def learn_style(self) -> None:
        """The background's habits count only where the user's text shows none."""
        counts = StyleCounts()
        for pair in self._sample(_STYLE_PAIRS):
            counts.add(*self.pipeline.parse_pair(pair.source, pair.target, pair.form), pair.form)
        general = TextPipeline.load(CorpusFolder(self.background).pipeline).style if self.background else None
        self.pipeline = replace(self.pipeline, style=counts.style(general))

    def learn_negation(self) -> None:
        """From the side whose words of negation are listed; the source, if both are."""
        sample = islice(chain(self._sample(_STYLE_PAIRS), self._background()), _STYLE_PAIRS)
        pairs = [(pair.source_tokens.split(" "), pair.target_tokens.split(" ")) for pair in sample]
        ours, theirs = self.pipeline.negations
        if ours:
            self.pipeline = replace(self.pipeline, negation_signs=((), learn_signs(pairs, ours, theirs)))
        elif theirs:
            signs = learn_signs([(target, source) for source, target in pairs], theirs, ours)
            self.pipeline = replace(self.pipeline, negation_signs=(signs, ()))

    def learn_case(self) -> None:
        """From all the text. But a word that the user's has often enough keeps its form there."""
        source, target = CaseCounts(), CaseCounts()

        def count(pairs: Iterator[Candidate]) -> None:
            for pair in pairs:
                source.add(pair.source_tokens.split(" "))
                target.add(pair.target_tokens.split(" "))

        count(self._sample(_TRUECASING_PAIRS))
        if self.background:
            source.settle()
            target.settle()
            count(islice(self._background(), _TRUECASING_PAIRS))
        casers = (
            source.truecaser(self.pipeline.source, target),
            target.truecaser(self.pipeline.target, source),
        )
        self.pipeline = replace(self.pipeline, truecasers=casers)

    def training_rows(self) -> Iterator[tuple[str, str, str, str]]:
        """The pairs to train on, as text and as truecased tokens. The chosen ones go to their sets."""
        waiting, progress = dict(self.chosen), Progress("Writing", len(self.hashes))
        for number, pair in self._candidates():
            progress.advance()
            tokens = self.pipeline.truecase_pair(pair.source_tokens, pair.target_tokens)
            if number in self.chosen:
                self.held_out.append(tokens)
            if number in waiting:
                name = waiting.pop(number)
                self.sets[name].append((Segment(pair.source, pair.context, pair.form), (pair.target,)))
                self.account.held_out[name] = len(self.sets[name])
            elif number in self.chosen:
                self.account.drop(ALSO_EVALUATED, *pair[:4])
            else:
                self.account.kept += 1
                yield pair.source, pair.target, *tokens
