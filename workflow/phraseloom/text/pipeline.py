"""From a user's text to tokens and back, the same in training and in translation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import regex

from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.text import marks
from phraseloom.text.casing import SENTENCE_ENDS, Truecaser
from phraseloom.text.markup import stand_ins
from phraseloom.text.markup.parse import Parsed, Parser, Slot
from phraseloom.text.markup.patterns import KINDS, SINGLE_QUOTES, STAND_IN
from phraseloom.text.markup.style import Style, quotes_of, starred_words
from phraseloom.text.negation import Negations, negations
from phraseloom.text.placeholders import keeps_order
from phraseloom.text.scripts import matchable, normalize, squeeze
from phraseloom.text.tokenizers import Tokenizer, make_tokenizer

SIDES = ("source", "target")

_KIND, _VERSION = "text pipeline", 3  # version 2 ends with `protect`, and version 1 before `style`
_BALANCED = frozenset('()[]{}（）【】"“”„«»「」')  # a translation may not add, drop or swap these
_PAUSES = frozenset(",;:—–)，、；：،؛")


@dataclass(frozen=True)
class TextPipeline:
    """The languages, tokeniser and truecasers of one corpus. A `side` is "source" or "target"."""

    source: str
    target: str
    tokenizer: str = "reversible"
    truecasers: Sequence[Truecaser] = ()  # one for each side, or none
    # None if the corpus was tokenised with its markup in it, so that its table holds quotes and placeholders.
    style: Style | None = None
    protect: Sequence[str] = ()  # the user's patterns for further opaque spans
    whole_words: bool = False  # whether a target without spaces is cut into words, and not into characters
    reads_counts: bool = False  # whether a number is taken to count the word after it
    negation_signs: Sequence[Sequence[str]] = ((), ())  # that were learnt for each side

    @classmethod
    def pretokenized(cls, source: str = "und", target: str = "und") -> "TextPipeline":
        """The pipeline that splits on spaces and changes nothing."""
        return cls(source, target, "spaces")

    @classmethod
    def load(cls, file: PathLike) -> "TextPipeline":
        record = read_record(file, _KIND, _VERSION)
        try:
            casers = [Truecaser(**caser) for caser in record.pop("truecasers")]
            style = record.pop("style", None)
            return cls(**record, truecasers=casers, style=style and Style(**style))
        except (KeyError, TypeError):
            raise damaged(file) from None

    def save(self, file: PathLike) -> None:
        write_record(file, _KIND, _VERSION, asdict(self))

    @property
    def tokenized(self) -> bool:
        return self.tokenizer == "spaces"

    @property
    def parses_markup(self) -> bool:
        """False for a tokenised corpus, and for a system of format version 1 or 2."""
        return self.style is not None

    @cached_property
    def negations(self) -> tuple[Negations, Negations]:
        ours, theirs = self.negation_signs
        return negations(self.source).with_signs(ours), negations(self.target).with_signs(theirs)

    def _tokenizer(self, side: str, parsed: bool = False) -> Tokenizer:
        return make_tokenizer(
            self.tokenizer, getattr(self, side), parsed, self.whole_words and side == "target"
        )

    @cached_property
    def _tokenizers(self) -> dict[str, Tokenizer]:
        return {side: self._tokenizer(side) for side in SIDES}

    @cached_property
    def _parsers(self) -> dict[str, Parser]:
        as_text = frozenset(() if self.parses_markup else ("quote", "bracket", "optional_plural"))
        return {
            side: Parser(
                self._tokenizer(side, parsed=True).split,
                matchable if side == "source" else str,
                tuple(self.protect),
                as_text,
            )
            for side in SIDES
        }

    def _in_form(self, text: str, form: str) -> str:
        """`file(s)` is read as a plural, unless the singular is asked for."""
        return regex.sub(KINDS["optional_plural"], "", text) if form == "one" and self.parses_markup else text

    def parse(self, text: str, side: str = "source", form: str = "") -> Parsed:
        """`text` as tokens and structure. `form` is the plural category of its translation, if it has one."""
        if self.tokenized:
            return Parsed(self._tokenizers[side].split(squeeze(text)))
        parsed = self._parsers[side](
            self._in_form(text, form), SINGLE_QUOTES if self.style and self.style.apostrophes else ""
        )
        if self.style is None:
            stand_ins.fill(
                parsed, {at: marks.escape(normalize(one.text)) for at, one in parsed.slots.items()}
            )
        elif not parsed.is_plain:
            _make_opaque(parsed, self.style.copied_words(parsed))
            stand_ins.fill(parsed, stand_ins.names(parsed, self.style.known_form(form)))
        return parsed

    def parse_pair(
        self, source: str, target: str, form: str = "", numbered: bool = True
    ) -> tuple[Parsed, Parsed]:
        """Both sides of a pair to learn from, where each helps to read the other. See `tell_apart`."""
        if not self.parses_markup:
            return self.parse(source), self.parse(target, "target")
        source = self._in_form(source, form)
        ours, theirs = self._parsers["source"](source), self._parsers["target"](target)
        if ours.is_plain and theirs.is_plain:
            return ours, theirs
        # Many languages write a glottal stop as an apostrophe, even at both ends of a word.
        if quotes_of(ours) and not theirs.pairs:
            ours = self._parsers["source"](source, SINGLE_QUOTES)
        elif quotes_of(theirs) and not ours.pairs:
            theirs = self._parsers["target"](target, SINGLE_QUOTES)
        starred = starred_words(ours), starred_words(theirs)
        for parsed, own, other in zip((ours, theirs), starred, starred[::-1], strict=True):
            _make_opaque(parsed, {at: word for at, word in own.items() if word in other.values()})
        names = stand_ins.names(ours, form)
        stand_ins.fill(theirs, stand_ins.tell_apart(ours, theirs, names, numbered))
        stand_ins.fill(ours, names)
        return ours, theirs

    def normalize(self, line: str) -> str:
        """`line` as joining its tokens gives it back."""
        return squeeze(line) if self.tokenized else normalize(line)

    def tokenize(self, line: str, side: str) -> list[str]:
        """The tokens of `line`, in the case that they have there."""
        if self.parses_markup:
            return self.parse(line, side).tokens
        return self._tokenizers[side].split(self.normalize(line))

    def tokenize_pair(self, source: str, target: str, form: str = "") -> tuple[list[str], list[str]]:
        """The same for both sides of a pair to learn from."""
        if not self.parses_markup:
            return self.tokenize(source, "source"), self.tokenize(target, "target")
        ours, theirs = self.parse_pair(source, target, form)
        return ours.tokens, theirs.tokens

    def truecase(self, tokens: list[str], side: str) -> list[str]:
        if not self.truecasers:
            return tokens
        # Titles keep their capitals in the target, because nothing would put them back.
        return self.truecasers[SIDES.index(side)].apply(tokens, titles=side == "source")

    def truecase_pair(self, source: str, target: str) -> tuple[str, str]:
        """The same for a pair whose tokens are joined by spaces."""
        if self.truecasers:
            source = " ".join(self.truecase(source.split(" "), "source"))
            target = " ".join(self.truecase(target.split(" "), "target"))
        return source, target

    def encode(self, line: str, side: str) -> list[str]:
        """A line's tokens as the models know them: normalised, tokenised and truecased."""
        return self.truecase(self.tokenize(line, side), side)

    def encode_phrase(self, text: str, side: str) -> list[str]:
        """The tokens of a typed phrase or term. A target term keeps its case, as in `Corbeille`."""
        return self.tokenize(text, side) if side == "target" else self.encode(text, side)

    def join(self, tokens: Sequence[str], side: str = "target") -> str:
        """The text of `tokens`, with their case unchanged."""
        return self._tokenizers[side].join(tokens)

    def protected(self, token: str) -> tuple[str, bool] | None:
        """For a placeholder, tag, address or number: its text, and whether it must keep its order."""
        if self.tokenized or token.isalpha():
            return None
        text = marks.text_of(token)
        if self.parses_markup and text.strip() in _BALANCED:
            return text.strip(), True
        ordered = keeps_order(text)
        return None if ordered is None else (text, ordered)

    def bare(self, token: str) -> str:
        """`token` without its spacing, its case or the shape of its apostrophe, for matching terms."""
        if self.tokenized:
            return token.casefold()
        return (marks.text_of(token).strip() or token).casefold().replace("’", "'")

    def pieces(self, tokens: Sequence[str], limit: int) -> list[list[str]]:
        """`tokens` in runs of at most `limit`, cut at sentence ends, else at punctuation, else anywhere."""
        if len(tokens) <= limit:
            return [list(tokens)]
        runs, start = [], 0
        while start < len(tokens):
            ends = range(start + 1, min(start + limit, len(tokens)) + 1)
            end = max(ends, key=lambda at: _cut_quality(tokens, start, at, limit))
            runs.append(list(tokens[start:end]))
            start = end
        return runs


def _make_opaque(parsed: Parsed, words: Mapping[int, str]) -> None:
    if words:
        for at, word in words.items():
            parsed.tokens[at] = parsed.tokens[at].replace(word, STAND_IN)
        parsed.slots = dict(
            sorted((parsed.slots | {at: Slot(word, "code") for at, word in words.items()}).items())
        )


def _cut_quality(tokens: Sequence[str], start: int, end: int, limit: int) -> tuple[int, int]:
    """Ranks a cut before `end`: the first sentence end is best, then the last of each lesser kind."""
    if end == len(tokens):
        return 3, end
    last = tokens[end - 1]
    if last.endswith(marks.JOIN) or tokens[end].startswith(marks.JOIN):
        return 0, end
    if last in SENTENCE_ENDS and not tokens[end].islower() and end - start > 2:
        return 4, -end
    if end - start > limit // 4:
        if last in SENTENCE_ENDS:
            return 3, end
        if last[-1] in _PAUSES:
            return 2, end
    return 1, end
