"""Every file format, as one record of what the rest of the package may ask about it.

To add a format, write its module and add its record to `FORMATS`. The module has:

- `read(path, request) -> Iterator[Unit]`, if it is trained on;
- `load(path, request) -> Document`, if it is filled in;
- `stated_languages(path, request) -> set[str]`, if a file with both languages says what its target is.

Where each language has a file of its own, `path` is the source's, and the target's follows `request`.

The records stand here, and not in the modules, so that files can be found without importing openpyxl,
pyarrow and the other parsers, which would slow every command and the planning of every run.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from pathlib import Path

from phraseloom.formats.base import Request, Unit
from phraseloom.formats.document import Document


class Kind(Enum):
    BILINGUAL = auto()  # a catalogue or memory, with each source beside its translation
    TABLE = auto()  # a column or field for each language
    ARCHIVE = auto()  # other files
    KEYED = auto()  # a file for each language, paired by key
    PROSE = auto()  # a file for each language, of running text
    ALIGNED = auto()  # a file for each language, paired by position
    UNKNOWN = auto()


SELF_CONTAINED = (Kind.BILINGUAL, Kind.TABLE, Kind.ARCHIVE)  # one file holds both languages


class Naming(Enum):
    """Where the language goes in the path of a new file, if the source's path has none."""

    DOT = auto()  # guide.de.md
    UNDERSCORE = auto()  # app_de.arb
    JAVA = auto()  # messages_pt_BR.properties, beside the default messages.properties
    ANDROID = auto()  # values-pt-rBR/strings.xml, beside the default values/strings.xml
    DOTNET = auto()  # Strings.pt-BR.resx, beside the default Strings.resx
    APPLE = auto()  # pt-BR.lproj/Main.strings, beside the default Base.lproj/Main.strings

    @property
    def has_default_file(self) -> bool:
        return self not in (Naming.DOT, Naming.UNDERSCORE)


class Drafts(Enum):
    """How a file that `translate` has filled in shows which translations are drafts."""

    UNMARKED = auto()  # it cannot, so only the hidden record knows
    NOTED = auto()  # by our comment, so editing the text finishes the draft
    FLAGGED = auto()  # by a state of the format's own, such as `fuzzy`, which holds until it is cleared


@dataclass(frozen=True)
class Format:
    module: str  # imported on first use; relative to this package if it starts with a dot
    kind: Kind
    suffixes: tuple[str, ...] = ()
    needs_content: bool = False  # other files have these suffixes too, as TypeScript has .ts
    roots: tuple[str, ...] = ()  # it is recognised by one of these XML root elements,
    opening: str = ""  # or by a regular expression for the start of its text
    drafts: Drafts | None = None  # None if the format is only read, and never filled in
    naming: Naming = Naming.DOT
    template_suffix: str = ""  # of a file with no translations yet, from which each language's is made
    compiled_from: str = ""  # the suffix of its source form, which is read instead if it is there
    is_binary: bool = False
    is_plain_text: bool = False  # prose whose source and translation are also a line-aligned corpus
    pairs_blocks: bool = False  # prose that is trained on, by pairing its blocks with its translation's

    @property
    def has_one_language(self) -> bool:
        return self.kind not in SELF_CONTAINED

    @property
    def is_catalogue(self) -> bool:
        """Whether it holds an application's strings."""
        is_filled_in = self.drafts or self.compiled_from
        return self.kind is Kind.KEYED or (self.kind is Kind.BILINGUAL and bool(is_filled_in))

    def read(self, files: Sequence[Path], request: Request) -> Iterator[Unit]:
        return import_module(self.module, __package__).read(files[0], request, *files[1:])

    def load(self, path: Path, request: Request, *target: Path | None) -> Document:
        document: Document = import_module(self.module, __package__).load(path, request, *target)
        document.marks_by_note = self.drafts is Drafts.NOTED
        return document

    def stated_languages(self, path: Path, request: Request) -> set[str]:
        find = getattr(import_module(self.module, __package__), "stated_languages", None)
        return find(path, request) if find else set()


LINE_ALIGNED = Format(".corpora.aligned", Kind.ALIGNED, (".txt",))
UNLABELLED = Format(".corpora.unlabelled", Kind.UNKNOWN, (".txt", ".utf8"), needs_content=True)

# Of two formats that fit a file, the earlier is taken.
FORMATS = [
    Format(
        ".tables.delimited",
        Kind.TABLE,
        (".csv", ".tsv", ".tab"),
        opening=r"%\d{8}~\d|#[^\n]*tab-separated",  # Wordfast and OmegaT
        drafts=Drafts.FLAGGED,
    ),
    Format(".excel.workbook", Kind.TABLE, (".xlsx", ".xlsm"), drafts=Drafts.NOTED),
    Format(".tables.jsonl", Kind.TABLE, (".jsonl", ".ndjson", ".json"), opening=r'\s*(\[\s*)?\{\s*"'),
    Format(".tables.parquet", Kind.TABLE, (".parquet",)),
    Format(".bilingual.tmx", Kind.BILINGUAL, (".tmx",), roots=("tmx",)),
    Format(
        ".bilingual.xliff",
        Kind.BILINGUAL,
        (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"),
        roots=("xliff",),
        drafts=Drafts.FLAGGED,
    ),
    Format(
        ".bilingual.catalog",
        Kind.BILINGUAL,
        (".po",),
        opening=r"\s*(#[^\n]*\n\s*)*+(msgid|msgctxt) ",
        drafts=Drafts.FLAGGED,
        template_suffix=".pot",
    ),
    Format(".bilingual.catalog", Kind.BILINGUAL, (".mo",), compiled_from=".po", is_binary=True),
    Format(
        ".bilingual.qt", Kind.BILINGUAL, (".ts",), needs_content=True, roots=("TS",), drafts=Drafts.FLAGGED
    ),
    Format(".bilingual.tbx", Kind.BILINGUAL, (".tbx",), roots=("martif", "tbx")),
    Format(".keyed.keyed_json", Kind.KEYED, (".json",), drafts=Drafts.UNMARKED),
    Format(".keyed.keyed_json", Kind.KEYED, (".arb",), drafts=Drafts.UNMARKED, naming=Naming.UNDERSCORE),
    Format(".keyed.properties", Kind.KEYED, (".properties",), drafts=Drafts.NOTED, naming=Naming.JAVA),
    Format(
        ".keyed.android_folder",
        Kind.KEYED,
        (".xml",),
        needs_content=True,
        roots=("resources",),
        drafts=Drafts.NOTED,
        naming=Naming.ANDROID,
    ),
    Format(".keyed.rails", Kind.KEYED, (".yml", ".yaml"), drafts=Drafts.NOTED),
    Format(".keyed.apple_strings", Kind.KEYED, (".strings",), drafts=Drafts.NOTED, naming=Naming.APPLE),
    Format(".keyed.stringsdict", Kind.KEYED, (".stringsdict",), drafts=Drafts.NOTED, naming=Naming.APPLE),
    Format(".keyed.xcstrings", Kind.BILINGUAL, (".xcstrings",), drafts=Drafts.FLAGGED),
    Format(".keyed.fluent", Kind.KEYED, (".ftl",), drafts=Drafts.NOTED),
    Format(".keyed.resx", Kind.KEYED, (".resx", ".resw"), drafts=Drafts.NOTED, naming=Naming.DOTNET),
    Format(
        ".prose.markdown", Kind.PROSE, (".md", ".markdown", ".mdx"), drafts=Drafts.UNMARKED, pairs_blocks=True
    ),
    Format(".prose.webpage", Kind.PROSE, (".html", ".htm", ".xhtml"), drafts=Drafts.UNMARKED),
    Format(".prose.plain", Kind.PROSE, (".txt",), drafts=Drafts.UNMARKED, is_plain_text=True),
    Format(".corpora.wmt", Kind.BILINGUAL, roots=("dataset",)),
    Format(".corpora.sgml", Kind.ALIGNED, (".sgm", ".sgml")),
    Format(".corpora.archive", Kind.ARCHIVE, (".zip", ".tar", ".tgz"), is_binary=True),
    LINE_ALIGNED,
    UNLABELLED,
]

_XML_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?(\w+)", re.DOTALL
)


COMPRESSED = ".gz", ".bz2", ".xz"


def plain_name(path: Path) -> str:
    """`train.tsv` for `train.tsv.gz`."""
    return re.sub(r"(?i)\.(gz|bz2|xz)$", "", path.name)


def extension(path: Path) -> str:
    """`.tsv` for `train.TSV.gz`."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED else suffix


def by_suffix(path: Path, *kinds: Kind) -> Format | None:
    """The format of one of these `kinds` that has the file's suffix."""
    suffix = extension(path)
    return next((one for one in FORMATS if suffix in one.suffixes and one.kind in kinds), None)


def by_content(head: str) -> Format | None:
    """The format of a text that starts with `head`, if that shows it."""
    root = found[1] if (found := _XML_ROOT.match(head)) else None
    for format in FORMATS:
        if root in format.roots or (format.opening and re.match(format.opening, head)):
            return format
    return None


def corpus_suffixes() -> dict[str, Format]:
    """The suffixes that show a file to hold both languages."""
    known = (one for one in FORMATS if one.kind in SELF_CONTAINED and not one.needs_content)
    return {suffix: one for one in known for suffix in one.suffixes}


def fillable_suffixes() -> dict[str, Format]:
    fillable = (one for one in FORMATS if one.drafts)
    return {suffix: one for one in fillable for suffix in (*one.suffixes, one.template_suffix) if suffix}
