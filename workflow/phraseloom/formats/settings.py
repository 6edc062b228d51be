"""Settings of reading users' files."""

from dataclasses import dataclass
from enum import StrEnum, auto

from phraseloom.settings import Checked, setting


class Syntax(StrEnum):
    """How a platform reads a string at run time. `formats/syntax.py` has the rules."""

    PLAIN = auto()  # not known, so only the translator's own patterns apply
    PRINTF = auto()
    APPLE = auto()
    DOTNET = auto()  # also Python's `str.format`
    JAVA = auto()
    ICU = auto()  # as FormatJS has it
    FLUTTER = auto()  # ICU without quoting, as Angular has it too
    BRACES = auto()  # `{name}`, which may be FormatJS's or another library's
    I18NEXT = auto()
    VUE = auto()
    CHROME = auto()
    FLUENT = auto()
    VERBATIM = auto()  # a name or a key, which a translation needs as it is


SYNTAXES = [one.value for one in Syntax if one is not Syntax.VERBATIM]  # that users may choose


@dataclass(frozen=True)
class ReadSettings(Checked):
    """What decides when a file can be read in more than one way."""

    encoding: str | None = setting(
        None, "Encoding of files with no byte-order mark, such as cp1250. Null: as declared, or detected."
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
