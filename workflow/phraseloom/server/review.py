"""The routes by which the page goes through a language's catalogues."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from fastapi import HTTPException

from phraseloom.documents.jobs import Input
from phraseloom.documents.worklist import Card, Conflict, Form, Unfit, Worklist
from phraseloom.errors import UserError
from phraseloom.formats.base import Request
from phraseloom.server.answers import verdict
from phraseloom.server.fields import Fields
from phraseloom.server.languages import Served

RATING_SECONDS = 1.0  # of one request, so that the page stays in touch while a slow system rates its drafts
MOST_CARDS = 20

Answer = dict[str, Any]


def _form(form: Form) -> Answer:
    draft = form.draft and {"text": form.draft.text} | verdict(form.draft)
    segment = form.segment
    return {
        "source": segment.text,
        "form": segment.form,
        "inFile": form.in_file,
        "text": form.text,
        "draft": draft,
    }


def _card(card: Card) -> Answer:
    about = {"reason": card.reason, "context": card.forms[0].segment.context}
    return card.row._asdict() | about | {"comments": card.comments, "forms": list(map(_form, card.forms))}


class Desk:
    """One system's files. They are opened when first asked for, and used only in the system's own thread."""

    def __init__(self, served: Served, inputs: Sequence[Input], request: Request) -> None:
        self._served, self._inputs, self._request = served, inputs, request

    @cached_property
    def worklist(self) -> Worklist:
        return Worklist(self._served.batcher.translator, self._inputs, self._request)

    def _cards(self, ids: Sequence[str]) -> Answer:
        return {"entries": list(map(_card, self.worklist.cards(ids[:MOST_CARDS])))}

    def listing(self, _fields: Fields) -> Answer:
        rows, unrated, problems = self.worklist.rows(RATING_SECONDS)
        return {"rows": [row._asdict() for row in rows], "unrated": unrated, "problems": problems}

    def entries(self, fields: Fields) -> Answer:
        return self._cards(fields.strings("ids"))

    def accept(self, fields: Fields) -> Answer:
        """The answer has the entries `ids` too, which saves the page a request."""
        texts, was, ids = map(fields.strings, ("texts", "was", "ids"))
        try:
            self.worklist.accept(fields.text("id"), texts, was, fields.is_set("force"))
        except (Conflict, Unfit) as error:
            raise HTTPException(409 if isinstance(error, Conflict) else 422, str(error)) from None
        try:
            return self._cards(ids)
        except UserError:  # about another file, and this one is saved
            return {"entries": []}

    def undo(self, _fields: Fields) -> Answer:
        name, is_restored = self.worklist.undo()
        return {"id": name, "restored": is_restored}
