"""One text to translate, with what its file says about it."""

from typing import NamedTuple


class Segment(NamedTuple):
    text: str  # as written: with its markup, line breaks and outer white space
    context: str = ""  # what tells equal texts apart: a `msgctxt`, or a key
    form: str = ""  # the target's CLDR plural category, such as "few"; empty if the text is no plural
