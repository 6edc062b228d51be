"""The routes: those of LibreTranslate, and the page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from phraseloom.errors import UserError
from phraseloom.server import answers, limits
from phraseloom.server.fields import Fields, read_fields
from phraseloom.server.guard import Guard
from phraseloom.server.languages import AUTO, Languages, Served, described, detection
from phraseloom.text.segment import Segment

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


class Routes:
    def __init__(self, served: Sequence[Served], guard: Guard) -> None:
        self._languages, self._guard = Languages(served), guard
        folder = Path(__file__).with_name("page")
        self._files = {path: ((folder / name).read_bytes(), kind) for path, (name, kind) in _PAGE.items()}

    async def _admitted(self, request: Request) -> Fields:
        fields = await read_fields(request)
        self._guard.check_key(fields.text("api_key", ""))
        return fields

    async def translate(self, request: Request) -> Response:
        fields = await self._admitted(request)
        texts, source, target = fields.texts(), fields.text("source").lower(), fields.text("target")
        alternatives, kind, sample = fields.alternatives(), fields.text("format", "text"), " ".join(texts)
        served = self._languages.choose(source, target, sample)
        if kind == "text":
            segments = [_segment(text, fields) for text in texts]
            answer = await answers.for_text(served, segments, alternatives, fields.is_set("details"))
        elif kind == "html":
            answer = await answers.for_html(served, texts, alternatives)
        else:
            raise HTTPException(400, f"{kind:.40} format is not supported")
        if source == AUTO:
            detected = detection(served.source, served.known_share(sample, "source"))
            answer["detectedLanguage"] = [detected] * len(texts)
        return JSONResponse(answer if fields.is_batch else {name: one for name, (one,) in answer.items()})

    async def suggest(self, request: Request) -> Response:
        fields = await self._admitted(request)
        text, correction = fields.text("q"), fields.text("s")
        served = self._languages.choose(fields.text("source").lower(), fields.text("target"), text)
        if served.models.memory is None:
            raise HTTPException(403, "Suggestions are disabled on this server: the system has no memory.")
        try:
            await served.batcher.learn(_segment(text, fields), correction)
        except OSError as error:
            raise HTTPException(500, f"The correction could not be saved: {error.strerror}") from None
        return JSONResponse({"success": True})

    async def detect(self, request: Request) -> Response:
        fields = await self._admitted(request)
        return JSONResponse(self._languages.detect(" ".join(fields.texts())))

    async def languages(self) -> Response:
        return JSONResponse(self._languages.listing)

    async def settings(self) -> Response:
        served = self._languages.served
        systems: list[dict[str, Any]] = [
            {"source": described(one.source), "target": described(one.target)} for one in served
        ]
        learns = [one.models.memory is not None for one in served]
        return JSONResponse(
            {
                "charLimit": limits.CHARACTERS,
                "frontendTimeout": 250,  # milliseconds that a page should wait for more typing
                "apiKeys": bool(self._guard.key),
                "keyRequired": bool(self._guard.key),
                "suggestions": any(learns),
                "filesTranslation": False,
                "supportedFilesFormat": [],
                "language": systems[0],
                # LibreTranslate has none of the rest.
                "batchLimit": limits.TEXTS,
                "alternativesLimit": limits.ALTERNATIVES,
                "systems": [one | {"suggestions": can} for one, can in zip(systems, learns, strict=True)],
            }
        )

    async def health(self) -> Response:
        return JSONResponse({"status": "ok"})

    async def page(self, request: Request) -> Response:
        content, kind = self._files[request.scope["path"]]
        return Response(content, media_type=kind)


def _segment(text: str, fields: Fields) -> Segment:
    return Segment(text, fields.text("context", ""), fields.text("form", ""))


async def _as_error(_request: Request, error: Exception) -> Response:
    """Every error has LibreTranslate's shape."""
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, UserError):
        return JSONResponse({"error": f"Invalid request: {error}"}, 400)
    # uvicorn logs the exception, and then closes the connection.
    message = "Cannot translate text. The server's log has the cause."
    return JSONResponse({"error": message}, 500, {"Connection": "close"})


def make_app(served: Sequence[Served], guard: Guard) -> FastAPI:
    routes = Routes(served, guard)
    app = FastAPI(
        openapi_url=None,  # FastAPI's own pages load scripts from the internet
        dependencies=[Depends(guard.check_sender)],
        exception_handlers=dict.fromkeys([HTTPException, UserError, Exception], _as_error),
    )
    app.post("/translate")(routes.translate)
    app.post("/suggest")(routes.suggest)
    app.post("/detect")(routes.detect)
    app.get("/languages")(routes.languages)
    app.get("/frontend/settings")(routes.settings)
    app.get("/health")(routes.health)
    for path in _PAGE:
        app.api_route(path, methods=["GET", "HEAD"])(routes.page)
    return app
