"""Starting the server: take the port, load and warm the systems, and only then accept requests."""

import errno
import gc
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import uvicorn

from phraseloom.documents.jobs import find_inputs
from phraseloom.documents.languages import ProjectFiles
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.formats.base import Request
from phraseloom.formats.settings import ReadSettings
from phraseloom.progress import log
from phraseloom.server import limits
from phraseloom.server.app import make_app
from phraseloom.server.guard import HEADERS, Guard, is_loopback
from phraseloom.server.languages import Served
from phraseloom.server.review import Desk
from phraseloom.systems.find import find_system, systems_in
from phraseloom.systems.reliability import reliability
from phraseloom.translator import Translator

_WARMING = ['Open the <b>new</b> file "%s", and save it.', "A second line"]


@contextmanager
def _explaining(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise UserError(f"port {port} is in use. Stop what uses it, or give another --port.") from None
        cause = getattr(error, "strerror", "not a host's name")
        raise UserError(
            f"cannot listen on '{host}', port {port}: {cause}. Check --host and --port."
        ) from None


@contextmanager
def reserved(host: str, port: int, key: str) -> Iterator[socket.socket]:
    """A bound socket that does not listen yet. Of a name's addresses, it takes one of IPv4 if it can."""
    with _explaining(host, port):
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    family, kind, protocol, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
    if not (key or is_loopback(str(address[0]))):
        raise UserError(
            f"other machines can reach {host}, so the server needs a key. "
            "Set PHRASELOOM_API_KEY or give --key, or leave out --host."
        )
    with socket.socket(family, kind, protocol) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _explaining(host, port):
            listener.bind(address)
        yield listener


def load(systems: Sequence[PathLike], glossaries: Sequence[PathLike] = (), threads: int = 1) -> list[Served]:
    """The systems, each having translated once, so that its kernels are compiled and loaded."""
    systems = [system for path in systems for system in systems_in(path)]
    if glossaries and len(glossaries) != len(systems):
        raise UserError("give one --glossary for each system, in their order. The same file may come again.")
    served: dict[tuple[str, str], Served] = {}
    for number, path in enumerate(systems):
        translator = Translator(path, threads, glossaries[number] if glossaries else None)
        one = Served(translator, reliability(find_system(path, quiet=True)))
        if "und" in (one.source, one.target):
            raise UserError("does not say what its languages are. Serve a system that a run made.", path)
        if served.setdefault((one.source, one.target), one) is not one:
            raise UserError(f"is a second system from {one.source} to {one.target}. Leave one out.", path)
        for size in 1, 3:
            list(translator.nbest(_WARMING, size, explain=size > 1))
        for side in "source", "target":
            one.known_share(_WARMING[0], side)
    return list(served.values())


def open_desks(
    served: Sequence[Served], paths: Sequence[PathLike], settings: ReadSettings | None = None
) -> dict[Served, Desk]:
    """The systems that have files among `paths`. The first one's are read now, to show a mistake at once."""
    inputs, settings = find_inputs(paths), settings or ReadSettings()
    desks: dict[Served, Desk] = {}
    for source in dict.fromkeys(one.models.pipeline.source for one in served):
        own = {one.models.pipeline.target: one for one in served if one.models.pipeline.source == source}
        files = ProjectFiles(inputs, source, settings, "" if len(own) > 1 else next(iter(own)))
        for target, one in own.items():
            found, request = files.among(target, own)
            if not found and len(own) == 1:  # a file may not say what its language is
                found, request = files.near(target), Request(source, target, settings)
            desks |= {one: Desk(one, found, request)} if found else {}
    if not any(desk.worklist.files for desk in desks.values()):
        languages = ", ".join(one.target for one in served)
        raise UserError(
            f"holds no catalogue for {languages}. Make one with `phraseloom translate`.", paths[0]
        )
    return desks


def make_server(
    served: Sequence[Served], guard: Guard, desks: Mapping[Served, Desk] | None = None
) -> uvicorn.Server:
    """There is no log of requests, which could hold users' text and the key."""
    config = uvicorn.Config(
        make_app(served, guard, desks or {}),
        headers=HEADERS,
        server_header=False,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        limit_concurrency=limits.CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def serve(
    systems: Sequence[PathLike],
    host: str,
    port: int,
    key: str = "",
    glossaries: Sequence[PathLike] = (),
    threads: int = 1,
    files: Sequence[PathLike] = (),
    read: ReadSettings | None = None,
    weblate_secret: str = "",
) -> None:
    """Answer requests until interrupted. `files` are the catalogues to review, or their folders."""
    with reserved(host, port, key) as listener:
        served = load(systems, glossaries, threads)
        desks = open_desks(served, files, read) if files else {}
        server = make_server(served, Guard(key, host, weblate_secret), desks)
        gc.freeze()  # so that no request waits while the collector walks the models
        with _explaining(host, port):
            listener.listen()
        pairs = ", ".join(f"{one.source} → {one.target}" for one in served)
        name = f"[{host}]" if ":" in host else host
        log.info("Serving %s at http://%s:%d/ (Ctrl+C stops it)", pairs, name, listener.getsockname()[1])
        with suppress(KeyboardInterrupt):
            server.run([listener])
