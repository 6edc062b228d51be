"""The configuration's sections on reading, cleaning, tokenising and the glossary."""

from dataclasses import dataclass

from phraseloom.settings import setting


@dataclass(frozen=True)
class ReadSettings:
    """What decides when a file can be read in more than one way."""

    encoding: str | None = setting(
        None, "Encoding of files with no byte-order mark, such as cp1250. Null: UTF-8, or an announced guess."
    )
    columns: tuple[str, ...] = setting(
        (),
        'The source and target columns or JSON keys, by name or by number: [Text, French] or ["2", "3"]. '
        "Further ones are further references. Empty: found from the header.",
    )
    header: bool | None = setting(None, "Whether a table has a header row. Null: if it names the languages.")
    delimiter: str | None = setting(
        None,
        "The character between the cells of a CSV or TSV file. Null: detected.",
        minLength=1,
        maxLength=1,
    )
    quoting: bool | None = setting(
        None, "Whether double quotes enclose cells, or are text. Null: true for CSV, detected for TSV."
    )
    sheet: str | None = setting(None, "The worksheet to read. Null: each whose header names the languages.")


@dataclass(frozen=True)
class CleanSettings:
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
class TokenizeSettings:
    """How raw text becomes tokens. Not used when the corpus is already tokenised."""

    tokenizer: str = setting(
        "reversible",
        "reversible gives the text back exactly; moses needs the moses extra, and does not.",
        enum=["reversible", "moses"],
    )
    truecase: bool = setting(True, "Give words their usual case, and restore capitals in translations.")


@dataclass(frozen=True)
class GlossarySettings:
    """Which phrase pairs the glossary keeps."""

    max_entries: int = setting(20000, "Keep at most this many pairs, the most significant.", minimum=1)
    max_words: int = setting(4, "The longest source phrase, in words.", minimum=1)
    max_translations: int = setting(3, "The most translations of one phrase.", minimum=1)
    min_count: int = setting(2, "How often a pair must occur.", minimum=1)
    min_probability: float = setting(
        0.1, "The lowest translation probability, in either direction.", minimum=0, maximum=1
    )
    significance: float = setting(
        0.0,
        "How far -ln p of Fisher's exact test must exceed that of two phrases seen once, together.",
    )
    neural_drop: float = setting(
        0.05,
        "The share of candidates dropped for the lowest lexical and network scores.",
        minimum=0,
        maximum=1,
    )
