"""A request's fields, from JSON, a form or the query string, checked as LibreTranslate checks them."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import Message

from phraseloom.server import limits


def invalid(problem: str, status: int = 400) -> HTTPException:
    return HTTPException(status, f"Invalid request: {problem}")


class Fields:
    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    def text(self, name: str, default: str | None = None) -> str:
        """Without a `default`, the field is required."""
        value = self.values.get(name)
        if value not in (None, ""):
            return _checked(value, name)
        if default is None:
            raise invalid(f"missing {name} parameter")
        return default

    @property
    def is_batch(self) -> bool:
        return isinstance(self.values.get("q"), list)

    def texts(self) -> list[str]:
        """The text or texts of `q`."""
        given = self.values["q"] if self.is_batch else [self.text("q")]
        if not given:
            raise invalid("missing q parameter")
        if len(given) > limits.TEXTS:
            raise invalid(f"request ({len(given)}) exceeds text limit ({limits.TEXTS})")
        texts = [_checked(one, "q") for one in given]
        if (size := sum(map(len, texts))) > limits.CHARACTERS:
            raise invalid(f"request ({size}) exceeds text limit ({limits.CHARACTERS})")
        return texts

    def strings(self, name: str) -> list[str]:
        """A list of texts, which may be absent."""
        if not isinstance(values := self.values.get(name, []), list):
            raise invalid(f"{name} parameter is not a list")
        return [_checked(one, name) for one in values]

    def alternatives(self) -> int:
        try:
            number = int(self.values.get("alternatives") or 0)
        except (ValueError, TypeError, OverflowError):
            raise invalid("alternatives parameter is not a number") from None
        if number > limits.ALTERNATIVES:
            raise invalid(f"alternatives parameter must be <= {limits.ALTERNATIVES}")
        return max(number, 0)

    def is_set(self, name: str) -> bool:
        return self.values.get(name) in (True, "true", "True", "1")


def _checked(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise invalid(f"{name} parameter is not text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise invalid(f"{name} parameter has half of a character, such as \\ud83d") from None
    return value


async def read_body(request: Request) -> bytes:
    """A chunked body states no length, so it is counted as it comes."""
    too_large = invalid(f"the body exceeds the limit of {limits.BODY_BYTES} bytes", 413)
    if int(request.headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise invalid(f"the body did not arrive within {limits.BODY_SECONDS} seconds", 408) from None
    return bytes(body)


def _from_json(body: bytes) -> dict[str, Any]:
    try:
        values = json.loads(body)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise HTTPException(400, "Invalid JSON format")
    return values


def _from_url(encoded: bytes) -> list[tuple[str, str]]:
    try:
        return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise invalid("the form is not in UTF-8") from None


async def _from_multipart(request: Request, body: bytes) -> list[tuple[str, str]]:
    async def again() -> Message:
        return {"type": "http.request", "body": body}

    async with Request(request.scope, again).form(max_files=0, max_fields=2 * limits.TEXTS) as form:
        return [(name, str(value)) for name, value in form.multi_items()]


def _from_form(items: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A repeated `q` is a list. Browsers send each line break of a form as CR LF."""
    values = defaultdict(list)
    for name, value in items:
        values[name].append(value.replace("\r\n", "\n"))
    return {name: found if name == "q" and found[1:] else found[0] for name, found in values.items()}


async def read_fields(request: Request) -> Fields:
    body = await read_body(request)
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    query = _from_form(_from_url(request.scope["query_string"]))
    if not body:
        return Fields(query)
    if kind == "application/json" or kind.endswith("+json"):
        return Fields(query | _from_json(body))
    if kind == "application/x-www-form-urlencoded":
        return Fields(query | _from_form(_from_url(body)))
    if kind == "multipart/form-data":
        return Fields(query | _from_form(await _from_multipart(request, body)))
    raise invalid("send the body with Content-Type application/json, or as a form")
