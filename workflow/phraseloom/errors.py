"""The one exception that stands for a user's mistake."""

from os import PathLike


class UserError(ValueError):
    """A problem that the user can mend. The command line prints it without a traceback.

    The message states the cause and the remedy; `path` and `line` (from 1) are put in front of it.
    """

    def __init__(
        self, message: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(place + message)
        self.message = message
        self.path = path
        self.line = line
