"""The routes: those of LibreTranslate, the page's own, and Weblate's webhook."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from phraseloom.corpus.corrections import accepted
from phraseloom.corpus.folder import Written
from phraseloom.errors import UserError
from phraseloom.server import answers, limits, taught, weblate
from phraseloom.server.fields import Fields, read_body, read_fields
from phraseloom.server.guard import Guard
from phraseloom.server.languages import AUTO, Languages, Served, described, detection
from phraseloom.server.review import Desk
from phraseloom.text.plurals import examples
from phraseloom.text.segment import Segment

Route = Callable[[Request], Awaitable[Response]]
_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class Routes:
    def __init__(self, served: Sequence[Served], guard: Guard, desks: Mapping[Served, Desk]) -> None:
        self._languages, self._guard, self._desks = Languages(served), guard, desks
        self._webhook = weblate.signer(guard.weblate_secret)
        self.files = {
            "/" + path.name.removesuffix("index.html"): (path.read_bytes(), _KINDS[path.suffix])
            for path in Path(__file__).with_name("page").iterdir()
            if path.suffix in _KINDS
        }

    async def _admitted(self, request: Request) -> Fields:
        fields = await read_fields(request)
        self._guard.check_key(fields.text("api_key", ""))
        return fields

    async def translate(self, request: Request) -> Response:
        fields = await self._admitted(request)
        texts, source, target = fields.texts(), fields.text("source").lower(), fields.text("target")
        alternatives, kind, sample = fields.alternatives(), fields.text("format", "text"), " ".join(texts)
        try:
            served = self._languages.choose(source, target, sample)
        except HTTPException:
            if weblate.is_form_test(fields):
                return JSONResponse({"translatedText": [""]})
            raise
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

    def _system(self, fields: Fields) -> Served:
        return self._languages.choose(
            fields.text("source").lower(), fields.text("target"), fields.text("q", "")
        )

    async def suggest(self, request: Request) -> Response:
        fields = await self._admitted(request)
        (text, context, form), correction = _segment(fields.text("q"), fields), fields.text("s")
        (served := self._system(fields)).memory()
        pair = accepted(Written(text, correction, context, form), served.target)
        new = await served.batcher.run(lambda: served.batcher.translator.teach([pair]))
        return JSONResponse(
            {"success": True} | ({"saved": pair.target} if new and fields.is_set("details") else {})
        )

    def for_system(self, answer: Callable[[Served, Fields], Awaitable[Any]]) -> Route:
        async def route(request: Request) -> Response:
            fields = await self._admitted(request)
            return JSONResponse(await answer(self._system(fields), fields))

        return route

    def for_desk(self, answer: Callable[[Desk, Fields], Any]) -> Route:
        async def in_turn(served: Served, fields: Fields) -> Any:
            if served not in self._desks:
                raise HTTPException(404, f"This server has no files for {served.target}. Give it --files.")
            return await served.batcher.run(lambda: answer(self._desks[served], fields))

        return self.for_system(in_turn)

    async def weblate_event(self, request: Request) -> Response:
        event = weblate.verified(self._webhook, await read_body(request), request.headers)
        return JSONResponse(await weblate.take_event(event, self._languages.served))

    async def detect(self, request: Request) -> Response:
        fields = await self._admitted(request)
        return JSONResponse(self._languages.detect(" ".join(fields.texts())))

    async def languages(self) -> Response:
        return JSONResponse(self._languages.listing)

    async def settings(self) -> Response:
        served = self._languages.served
        systems: list[dict[str, Any]] = [
            {
                "source": described(one.source),
                "target": described(one.target),
                "suggestions": one.models.memory is not None,
                "review": one in self._desks,
                "forms": examples(one.target),
                "reliability": [band._asdict() for band in one.reliability],
            }
            for one in served
        ]
        return JSONResponse(
            {
                "charLimit": limits.CHARACTERS,
                "frontendTimeout": 250,  # milliseconds that a page should wait for more typing
                "apiKeys": bool(self._guard.key),
                "keyRequired": bool(self._guard.key),
                "suggestions": any(one["suggestions"] for one in systems),
                "filesTranslation": False,
                "supportedFilesFormat": [],
                "language": {side: systems[0][side] for side in ("source", "target")},
                # LibreTranslate has none of the rest.
                "batchLimit": limits.TEXTS,
                "alternativesLimit": limits.ALTERNATIVES,
                "systems": systems,
            }
        )

    async def health(self) -> Response:
        return JSONResponse({"status": "ok"})

    async def page(self, request: Request) -> Response:
        content, kind = self.files[request.scope["path"]]
        return Response(content, media_type=kind)


def _segment(text: str, fields: Fields) -> Segment:
    return Segment(text, fields.text("context", ""), fields.text("form", ""))


async def _as_error(_request: Request, error: Exception) -> Response:
    """Every error has LibreTranslate's shape."""
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, UserError):
        return JSONResponse({"error": f"Invalid request: {error}"}, 400)
    if isinstance(error, OSError):
        return JSONResponse(
            {"error": f"Could not save or read {Path(error.filename or 'a file').name}: {error.strerror}"},
            500,
        )
    # uvicorn logs the exception, and then closes the connection.
    message = "Cannot translate text. The server's log has the cause."
    return JSONResponse({"error": message}, 500, {"Connection": "close"})


def make_app(served: Sequence[Served], guard: Guard, desks: Mapping[Served, Desk]) -> FastAPI:
    routes = Routes(served, guard, desks)
    app = FastAPI(
        openapi_url=None,  # FastAPI's own pages load scripts from the internet
        dependencies=[Depends(guard.check_sender)],
        exception_handlers=dict.fromkeys([HTTPException, UserError, OSError, Exception], _as_error),
    )
    app.post("/translate")(routes.translate)
    app.post("/suggest")(routes.suggest)
    app.post("/detect")(routes.detect)
    app.post("/corrections")(routes.for_system(taught.listing))
    app.post("/forget")(routes.for_system(taught.forget))
    for step in Desk.listing, Desk.entries, Desk.accept, Desk.undo:
        app.post(f"/review/{step.__name__}")(routes.for_desk(step))
    app.post("/weblate")(routes.weblate_event)
    app.get("/languages")(routes.languages)
    app.get("/frontend/settings")(routes.settings)
    app.get("/health")(routes.health)
    for path in routes.files:
        app.api_route(path, methods=["GET", "HEAD"])(routes.page)
    return app
