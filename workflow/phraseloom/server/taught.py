"""The routes that list the taught pairs, and take one back."""

import asyncio
from typing import Any

from fastapi import HTTPException

from phraseloom.corpus.corrections import correction_lines, digest, read_file
from phraseloom.corpus.folder import Written
from phraseloom.memory.matches import Memory
from phraseloom.server.fields import Fields
from phraseloom.server.languages import Served

MOST_LISTED = 200


def _found(memory: Memory, words: list[str]) -> list[Written]:
    """The pairs that have all the `words`, newest first."""
    pairs = [pair for _, pair in correction_lines(read_file(memory.file), memory.file)] if memory.file else []
    return [pair for pair in pairs[::-1] if all(word in " ".join(pair[:4]).casefold() for word in words)]


async def listing(served: Served, fields: Fields) -> dict[str, Any]:
    found = await asyncio.to_thread(_found, served.memory(), fields.text("search", "").casefold().split())
    pairs = [{"q": one.source, "s": one.target, "context": one.context, "form": one.form} for one in found]
    return {"total": len(pairs), "pairs": pairs[:MOST_LISTED]}


async def forget(served: Served, fields: Fields) -> dict[str, Any]:
    memory, translator = served.memory(), served.batcher.translator
    pair = Written(fields.text("q"), fields.text("s"), fields.text("context", ""), fields.text("form", ""))
    if not await served.batcher.run(
        lambda: translator.forget(*pair[:2], context=pair.context, form=pair.form)
    ):
        raise HTTPException(404, "That pair is not among the corrections.")
    return {"success": True, "needsRun": digest(pair) in memory.trained}
