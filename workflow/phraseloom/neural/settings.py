"""What can be set about the networks. The defaults are the `cpu` preset."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeVar

from phraseloom.errors import UserError
from phraseloom.settings import Checked, setting

T = TypeVar("T")
TrainingData = Literal["pairs", "table", "target_text", "sentences"]
DEVICES = ["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class NetworkSettings(Checked):
    """What every network has: a vocabulary, a softmax, and a course of training."""

    shortlist: int = setting(15000, "Most frequent words kept a side; the rest are unknown.", minimum=1)
    min_count: int = setting(1, "Words seen less often than this stay off the shortlist.", minimum=1)
    embedding: int = setting(128, "Size of a word embedding.", minimum=1, maximum=16_384)
    tied: bool = setting(True, "Use the target embeddings as the output matrix too.")
    head_words: int = setting(
        256,
        "Words in the softmax's first level; rarer words are predicted by frequency class, then within it. "
        "0 gives the plain softmax.",
        minimum=0,
    )
    dropout: float = setting(0.2, "Share of hidden activations dropped in training.", minimum=0, maximum=0.9)
    initialisation: str = setting(
        "scaled", "First weights: scaled to each layer's size, or the paper's.", enum=["scaled", "paper"]
    )
    optimiser: str = setting(
        "adam",
        "Adam or Muon, with warm-up and linear decay; or the paper's Adadelta (rho 0.95, epsilon 1e-6).",
        enum=["adam", "muon", "adadelta"],
    )
    learning_rate: float = setting(
        0.006, "The highest rate. Adadelta has none.", exclusiveMinimum=0, maximum=10
    )
    weight_decay: float = setting(0.1, "Decoupled weight decay. Adadelta has none.", minimum=0, maximum=10)
    clip_norm: float = setting(1.0, "Largest gradient norm.", exclusiveMinimum=0)
    batch: int = setting(384, "Examples in a training step.", minimum=1, maximum=10_000_000)
    shards: int = setting(
        2, "Parts of a batch that CPU threads work on side by side.", minimum=1, maximum=256
    )
    steps: int = setting(4200, "Training steps, kept between min_epochs and max_epochs.", minimum=1)
    min_epochs: float = setting(
        1.0, "Fewest passes over the data, however large it is.", minimum=0, maximum=1_000_000
    )
    max_epochs: float = setting(12.0, "Most passes over the data, however small it is.", exclusiveMinimum=0)
    validation: int = setting(3000, "Examples held out, up to a tenth of the data.", minimum=1)
    validate_every: int = setting(
        400, "Steps between validations and checkpoints; at most an epoch, which 0 also means.", minimum=0
    )
    patience: int = setting(6, "Stop after this many validations without a better loss.", minimum=1)
    adapt_epochs: float = setting(
        8.0, "With a background: the most passes over your own text, after those over it.", exclusiveMinimum=0
    )
    adapt_rate: float = setting(
        0.5, "The share of `learning_rate` for those passes.", exclusiveMinimum=0, maximum=1
    )
    device: str = setting("auto", "Where to train; auto takes a GPU if there is one.", enum=DEVICES)
    precision: str = setting(
        "auto",
        "Type of the matrix products; auto is bfloat16 on a GPU that has it, and float32 otherwise.",
        enum=["auto", "float32", "bfloat16"],
    )

    seconds: float = setting(
        0.0,
        "Train for this long, whatever `steps` and the epochs say; 0 is off. Runs then differ.",
        minimum=0,
    )
    batch_symbols: int = setting(
        0, "Lower `batch` so that a batch has about this many target symbols; 0 is off.", minimum=0
    )
    rows_in_memory: int = setting(
        1_200_000,
        "More pairs or lines than this are split into shards on disk, which are read in turn.",
        minimum=100,
    )

    # What a model has if it was stored before the setting existed, where that is not the default.
    formerly: ClassVar[Mapping[str, object]] = {}

    def trains_on(self) -> TrainingData:
        """Which of the workflow's files the network learns from."""
        return "pairs"

    def phrase_steps(self, own_steps: int) -> int:
        """How many steps on the table's phrase pairs are added to `own_steps` on its usual data."""
        return 0

    def idle(self) -> dict[str, str]:
        idle: dict[str, str] = {}
        if self.optimiser == "adadelta":
            idle |= dict.fromkeys(["learning_rate", "weight_decay"], "to Adadelta")
        if self.seconds:
            idle |= dict.fromkeys(["steps", "min_epochs", "max_epochs"], "when `seconds` is set")
        return idle


def _default(name: str, value: T, of: type = NetworkSettings, **changes: object) -> T:
    """The inherited field `name`, with another default."""
    return setting(value, **{**vars(of)["__dataclass_fields__"][name].metadata, **changes})


@dataclass(frozen=True)
class RnnSettings(NetworkSettings):
    """The RNN encoder-decoder."""

    unit: str = setting(
        "gated",
        "The paper's gated unit, a plain tanh unit, torch's GRU, or an LSTM.",
        enum=["gated", "tanh", "torch_gru", "lstm"],
    )
    hidden: int = setting(256, "Hidden units of the encoder, and of the decoder.", minimum=1, maximum=16_384)
    maxout: int = setting(160, "Maxout units, each over two inputs.", minimum=1, maximum=16_384)
    vocabulary: str = setting(
        "shortlist", "Whole words, or subwords by byte-pair encoding.", enum=["shortlist", "subwords"]
    )
    merges: int = setting(4000, "Byte-pair merges a side, for subwords.", minimum=1, maximum=10_000_000)
    sampling: str = setting(
        "unique",
        "Draw every distinct pair equally often, as the paper does, or in proportion to its count.",
        enum=["unique", "frequency"],
    )
    adapt_epochs: float = _default("adapt_epochs", 1.0)  # a sentence is in many pairs

    def trains_on(self) -> TrainingData:
        return "table" if self.sampling == "frequency" else "pairs"

    def idle(self) -> dict[str, str]:
        if self.vocabulary == "subwords":
            return super().idle() | dict.fromkeys(["shortlist", "min_count"], "to subwords")
        return super().idle() | {"merges": "to whole words"}


@dataclass(frozen=True)
class CslmSettings(NetworkSettings):
    """The feed-forward neural language model."""

    order: int = setting(7, "Length of an n-gram: the predicted word and its context.", minimum=2, maximum=64)
    first_layer: int = setting(512, "Rectified units in the first hidden layer.", minimum=1, maximum=65_536)
    second_layer: int = setting(384, "Rectified units in the second hidden layer.", minimum=1, maximum=65_536)
    embedding_dropout: float = setting(
        0.2, "Share of the context's embeddings dropped in training.", minimum=0, maximum=0.9
    )
    min_count: int = _default("min_count", 2)
    learning_rate: float = _default("learning_rate", 0.003)
    batch: int = _default("batch", 512)
    steps: int = _default("steps", 7500)
    max_epochs: float = _default("max_epochs", 16.0)
    validation: int = _default("validation", 6000)
    rows_in_memory: int = _default("rows_in_memory", 100_000)

    def trains_on(self) -> TrainingData:
        return "target_text"


@dataclass(frozen=True)
class PhraseScorerSettings(NetworkSettings):
    """Any phrase scorer that needs no settings of its own."""

    hidden: int = setting(256, "Units in a hidden layer.", minimum=1, maximum=16_384)


@dataclass(frozen=True)
class SentencePairSettings(NetworkSettings):
    """What networks that learn from the sentence pairs have in common."""

    learning_rate: float = _default("learning_rate", 0.004)
    batch: int = _default("batch", 128)
    batch_symbols: int = _default("batch_symbols", 2400)
    steps: int = _default("steps", 2400)
    validation: int = _default("validation", 300)
    rows_in_memory: int = _default("rows_in_memory", 100_000)

    def trains_on(self) -> TrainingData:
        return "sentences"


@dataclass(frozen=True)
class SentenceScorerSettings(SentencePairSettings):
    """Any sentence scorer that reads the source, and needs no settings of its own."""

    hidden: int = setting(256, "Units in a hidden layer.", minimum=1, maximum=16_384)
    min_count: int = _default("min_count", 2)


@dataclass(frozen=True)
class AttentionSettings(SentencePairSettings):
    """The sentence-level encoder-decoder with attention. `embedding` is the size of all its layers."""

    reverse: bool = setting(False, "Predict the source from the target.")
    layers: int = setting(2, "Decoder layers, each a gated unit and an attention.", minimum=1, maximum=64)
    heads: int = setting(4, "Attention heads. They must divide `embedding`.", minimum=1)
    merges: int = setting(
        6000, "Byte-pair merges, shared by the two languages.", minimum=1, maximum=10_000_000
    )
    word_dropout: float = setting(0.05, "Share of subwords blanked in training.", minimum=0, maximum=0.9)
    copy: bool = setting(True, "Let the decoder point at a subword of the source, and copy it.")
    subword_dropout: float = setting(
        0.1, "Share of subwords cut into smaller ones in training.", minimum=0, maximum=0.9
    )
    drills: float = setting(
        3.0,
        "Add up to this many steps on the table's phrase pairs for each step on sentences.",
        minimum=0,
        maximum=100,
    )
    drill_until: int = setting(
        2400,
        "Steps on phrase pairs are added only until training has this many steps in all, or `steps`.",
        minimum=0,
    )
    min_count: int = _default(
        "min_count", 12, description="Merge only subwords that are adjacent at least this often."
    )
    dropout: float = _default("dropout", 0.1)
    optimiser: str = _default("optimiser", "muon")
    learning_rate: float = _default("learning_rate", 0.008)
    steps: int = _default("steps", 4500)
    max_epochs: float = _default("max_epochs", 20.0)
    adapt_epochs: float = _default("adapt_epochs", 14.0)

    formerly: ClassVar[Mapping[str, object]] = {"copy": False, "subword_dropout": 0.0, "drills": 0.0}

    def phrase_steps(self, own_steps: int) -> int:
        room = 0 if self.seconds else min(self.steps, self.drill_until) - own_steps
        return max(min(round(self.drills * own_steps), room), 0)

    def idle(self) -> dict[str, str]:
        unused = ["drills", "drill_until"] if self.seconds else []
        return super().idle() | dict.fromkeys(unused, "when `seconds` is set")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.embedding % self.heads:
            raise UserError(
                f"{self.heads} 'heads' do not divide an 'embedding' of {self.embedding}. Change one."
            )


@dataclass(frozen=True)
class ReverseAttentionSettings(AttentionSettings):
    """The same model from target to source. It only reranks, for which less is enough."""

    reverse: bool = _default("reverse", True, AttentionSettings)
    layers: int = _default("layers", 1, AttentionSettings)
    drill_until: int = _default("drill_until", 900, AttentionSettings)
    steps: int = _default("steps", 1800)
    max_epochs: float = _default("max_epochs", 8.0)
    adapt_epochs: float = _default("adapt_epochs", 6.0)


@dataclass(frozen=True)
class ProposalSettings(Checked):
    """Which source phrases the network proposes targets for, and how many."""

    max_source_words: int = setting(4, "Longest source phrase that gets proposals.", minimum=1)
    max_sources: int = setting(
        40000, "How many phrases of several words get proposals, most frequent first.", minimum=0
    )
    beam: int = setting(8, "Width of the beam, and the most targets for a source.", minimum=1, maximum=10_000)
    max_target_words: int = setting(7, "Longest proposed target.", minimum=1, maximum=200)
    margin: float = setting(
        5.0, "Drop targets whose log-probability is this far below the source's best.", minimum=0
    )
