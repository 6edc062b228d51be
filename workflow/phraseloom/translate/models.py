"""The models of a system, loaded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from phraseloom.decode.decoder import Decoder
from phraseloom.decode.dictionary import Dictionary
from phraseloom.decode.polarity import Polarity
from phraseloom.memory.links import Linker
from phraseloom.memory.matches import Memory
from phraseloom.text.pipeline import TextPipeline
from phraseloom.translate.pretrained import Pretrained
from phraseloom.translate.sentence_models import SentenceModel


@dataclass(frozen=True)
class Models:
    """One sentence model can have several of the last roles."""

    pipeline: TextPipeline
    decoder: Decoder  # with the phrase table and the language model
    memory: Memory | None = None
    pretrained: Pretrained | None = None  # the phrases of its drafts become options
    proposer: SentenceModel | None = None  # its translations join the n-best lists whole
    rerankers: Mapping[str, SentenceModel] = field(default_factory=dict)  # by the name of their feature
    drafts_compete: bool = False  # whether the drafts also join the lists whole

    @property
    def has_proposals(self) -> bool:
        """Whether the lists hold sentences that the decoder did not make."""
        return self.drafts_compete or self.proposer is not None

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.decoder.index)

    @cached_property
    def polarity(self) -> Polarity:
        checks = self.decoder.faithfulness
        return checks.polarity if checks else Polarity(self.pipeline, self.dictionary)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.pipeline, self.dictionary)
