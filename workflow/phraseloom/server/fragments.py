"""HTML in a request, translated as a page in a file is."""

from collections.abc import Iterator

from phraseloom.formats.document import Draft, TextFile
from phraseloom.formats.prose.webpage import TaggedProse, passages
from phraseloom.translator import Translation


class _Received(TextFile):
    """Text that came from no file, and is never encoded."""

    def __init__(self, text: str) -> None:
        self.text, self.newline = text, "\r\n" if "\r\n" in text else "\n"


class Fragment:
    def __init__(self, html: str) -> None:
        self._page = TaggedProse(_Received(html), passages(html))
        self.segments = [entry.segments[0] for entry in self._page.entries]

    def filled(self, translations: Iterator[Translation]) -> str:
        """The HTML with the next of `translations` in the place of each of its segments."""
        for entry in self._page.entries:
            self._page.fill(entry, Draft({0: next(translations).text}))
        return self._page.file.spliced(self._page.edits())
