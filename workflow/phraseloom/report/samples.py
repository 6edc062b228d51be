"""Some test sentences, as each system translates them phrase by phrase."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phraseloom.corpus.folder import read_set
from phraseloom.results import ResultsFolder
from phraseloom.translator import Translation, Translator

SAMPLES = 12
READABLE_TOKENS = range(6, 26)


@dataclass(frozen=True)
class Sample:
    source: str
    reference: str
    translations: dict[str, Translation]  # by system


def translate_samples(folder: Path, set_name: str, systems: Sequence[str]) -> list[Sample]:
    """Sentences at even steps through the set, so that none is picked for how it comes out."""
    content = read_set(ResultsFolder(folder).corpus, set_name)
    lengths = [len(tokens.split()) for tokens in content.source_tokens]
    numbers = [n for n, length in enumerate(lengths) if length in READABLE_TOKENS]
    numbers = numbers or [n for n, length in enumerate(lengths) if length]
    numbers = numbers[:: max(len(numbers) // SAMPLES, 1)][:SAMPLES]
    segments = content.segments()
    sources = [segments[n] for n in numbers]
    found = {}
    for name in systems:
        translator = Translator(ResultsFolder(folder).system(name), as_scored=True)
        found[name] = [best for best, *_ in translator.nbest(sources, explain=True)]
    return [
        Sample(content.source[n], content.references[0][n], {name: found[name][place] for name in systems})
        for place, n in enumerate(numbers)
    ]
