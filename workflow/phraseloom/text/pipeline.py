"""From a user's text to tokens and back, the same in training and in translation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from phraseloom.files import PathLike, damaged, read_record, write_record
from phraseloom.text import marks
from phraseloom.text.casing import SENTENCE_ENDS, Truecaser, restore_case
from phraseloom.text.placeholders import keeps_order
from phraseloom.text.scripts import normalize, squeeze
from phraseloom.text.tokenizers import Tokenizer, make_tokenizer

SIDES = ("source", "target")

_KIND, _VERSION = "text pipeline", 1
_PAUSES = frozenset(",;:—–)，、；：،؛")


@dataclass(frozen=True)
class TextPipeline:
    """The languages, tokeniser and truecasers of one corpus. A `side` is "source" or "target"."""

    source: str
    target: str
    tokenizer: str = "reversible"
    truecasers: Sequence[Truecaser] = ()  # one for each side, or none

    @classmethod
    def pretokenized(cls, source: str = "und", target: str = "und") -> "TextPipeline":
        """The pipeline that splits on spaces and changes nothing."""
        return cls(source, target, "spaces")

    @classmethod
    def load(cls, file: PathLike) -> "TextPipeline":
        record = read_record(file, _KIND, _VERSION)
        try:
            casers = [Truecaser(**caser) for caser in record.pop("truecasers")]
            return cls(**record, truecasers=casers)
        except (KeyError, TypeError):
            raise damaged(file) from None

    def save(self, file: PathLike) -> None:
        write_record(file, _KIND, _VERSION, asdict(self))

    @property
    def tokenized(self) -> bool:
        return self.tokenizer == "spaces"

    @cached_property
    def _tokenizers(self) -> dict[str, Tokenizer]:
        languages = zip(SIDES, (self.source, self.target), strict=True)
        return {side: make_tokenizer(self.tokenizer, language) for side, language in languages}

    def normalize(self, line: str) -> str:
        """`line` as joining its tokens gives it back."""
        return squeeze(line) if self.tokenized else normalize(line)

    def tokenize(self, line: str, side: str) -> list[str]:
        """The tokens of `line`, in the case that they have there."""
        return self._tokenizers[side].split(self.normalize(line))

    def truecase(self, tokens: list[str], side: str) -> list[str]:
        if not self.truecasers:
            return tokens
        # Titles keep their capitals in the target, because nothing would put them back.
        return self.truecasers[SIDES.index(side)].apply(tokens, titles=side == "source")

    def encode(self, line: str, side: str) -> list[str]:
        """A line's tokens as the models know them: normalised, tokenised and truecased."""
        return self.truecase(self.tokenize(line, side), side)

    def encode_phrase(self, text: str, side: str) -> list[str]:
        """The tokens of a typed phrase or term. A target term keeps its case, as in `Corbeille`."""
        return self.tokenize(text, side) if side == "target" else self.encode(text, side)

    def join(self, tokens: Sequence[str], side: str = "target") -> str:
        """The text of `tokens`, with their case unchanged."""
        return self._tokenizers[side].join(tokens)

    def decode(self, tokens: Sequence[str], source_line: str) -> str:
        """The text of a translation, with capitals where `source_line` calls for them."""
        if self.truecasers:
            tokens = restore_case(tokens, self.tokenize(source_line, "source"), self.truecasers)
        return self.join(tokens)

    def protected(self, token: str) -> tuple[str, bool] | None:
        """For a placeholder, tag, address or number: its text, and whether it must keep its order."""
        if self.tokenized or token.isalpha():
            return None
        text = marks.text_of(token)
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
