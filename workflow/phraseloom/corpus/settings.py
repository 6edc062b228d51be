"""Settings of cleaning and tokenising."""

from dataclasses import dataclass, field

from phraseloom.formats.settings import ReadSettings
from phraseloom.settings import Checked, setting


@dataclass(frozen=True)
class CleanSettings(Checked):
    """Which training pairs are dropped, and how many are held out."""

    max_tokens: int = setting(
        100, "Drop pairs with a longer side. In Chinese, Thai and the like, a token counts half.", minimum=1
    )
    max_ratio: float = setting(
        3.0, "Drop pairs with one side this many times longer than the other, in letters plus ten.", minimum=1
    )
    max_copied_words: int = setting(
        1,
        "Drop pairs whose sides are the same, as untranslated, if they have more words than this.",
        minimum=0,
    )
    dev_size: int = setting(
        1000, "Pairs held out when corpus.dev is absent; fewer if data is short.", minimum=1
    )
    test_size: int = setting(1000, "Pairs held out when corpus.test is absent; likewise.", minimum=1)


@dataclass(frozen=True)
class TokenizeSettings(Checked):
    """How raw text becomes tokens. Not used when the corpus is already tokenised."""

    tokenizer: str = setting(
        "reversible",
        "reversible gives the text back exactly; moses needs the moses extra, and does not.",
        enum=["reversible", "moses"],
    )
    truecase: bool = setting(True, "Give words their usual case, and restore capitals in translations.")
    protect: tuple[str, ...] = setting(
        (), "Regular expressions for further spans that come through unchanged, such as product codes."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.protect:
            from phraseloom.text.markup.patterns import scanner

            scanner(tuple(self.protect))


@dataclass(frozen=True)
class PrepareSettings:
    read: ReadSettings = field(default_factory=ReadSettings)
    clean: CleanSettings = field(default_factory=CleanSettings)
    tokenize: TokenizeSettings = field(default_factory=TokenizeSettings)
    memory: bool = True  # whether to keep raw text as a translation memory
