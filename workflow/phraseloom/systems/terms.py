"""A user's glossary, as spans of the input that must be translated its way."""

from collections.abc import Iterable, Iterator, Sequence

from phraseloom.decode.batch import Forced
from phraseloom.text.pipeline import TextPipeline


class Terms:
    """Terms match whole tokens in any case. The leftmost wins, then the longest, then the first listed."""

    def __init__(self, pairs: Iterable[tuple[str, str]], pipeline: TextPipeline) -> None:
        self.pipeline = pipeline
        self.targets: dict[tuple[str, ...], list[str]] = {}
        for source, target in pairs:
            key = tuple(map(pipeline.bare, pipeline.encode_phrase(source, "source")))
            if key and (tokens := pipeline.tokenize(target, "target")):
                self.targets.setdefault(key, tokens)
        self.longest = max(map(len, self.targets), default=0)

    def find(self, sentences: Sequence[Sequence[str]]) -> Iterator[Forced]:
        for number, tokens in enumerate(sentences if self.targets else ()):
            words, start = tuple(map(self.pipeline.bare, tokens)), 0
            while start < len(words):
                ends = range(min(start + self.longest, len(words)), start, -1)
                end = next((end for end in ends if words[start:end] in self.targets), None)
                if end:
                    yield Forced(number, start, end, self.targets[words[start:end]])
                start = end or start + 1
