"""Who may ask: the key, and the checks that keep other sites' pages out."""

import hmac
import ipaddress
from dataclasses import dataclass

from fastapi import HTTPException, Request

HEADERS = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
]


def is_loopback(host: str) -> bool:
    """Whether a name or an address stands for this machine, whatever any name server says."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _name_in(authority: str) -> str:
    """`::1` for `[::1]:5000`, and `localhost` for `localhost:5000`."""
    name = authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]
    return name.lower()


def _is_from_another_site(request: Request) -> bool:
    """Browsers say so in headers that a page cannot set. Other clients send neither."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


@dataclass(frozen=True)
class Guard:
    key: str = ""
    host: str = "localhost"  # as the user named it
    weblate_secret: str = ""  # that signs its webhook's events

    async def check_sender(self, request: Request) -> None:
        # A site can point its own name at 127.0.0.1 (DNS rebinding), but it cannot know the key.
        name = _name_in(request.headers.get("host", "localhost"))
        if not (self.key or is_loopback(name) or name == self.host.lower()):
            raise HTTPException(
                403, "This server has no key, so it answers only as localhost. Start it with --key."
            )
        if request.method == "POST" and _is_from_another_site(request):
            raise HTTPException(403, "Requests from another site's page are not accepted")

    def check_key(self, given: str) -> None:
        """A server with no key takes any, since some clients always send one."""
        if self.key and not given:
            raise HTTPException(400, "Please contact the server operator to get an API key")
        if self.key and not hmac.compare_digest(given.encode(), self.key.encode(errors="surrogateescape")):
            raise HTTPException(403, "Invalid API key")
