"""The least confidence that a user accepts, for lines and for entries alike."""

from phraseloom.errors import UserError


def is_unsure(confidence: float | None, least: float | None) -> bool:
    if least is None:
        return False
    if confidence is None:
        raise UserError(
            "this system gives no confidence, so a least confidence cannot be asked for. "
            "Leave out --min-confidence, or run the workflow again to fit one."
        )
    return confidence < least
