"""Who may ask: the Host, the Origin and the token. Also which browser is asking."""

import hmac
import re
import secrets
from collections.abc import Collection
from urllib.parse import parse_qsl

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BROWSER, _TOKEN = "werewolf-browser", "werewolf-token"
_COOKIE = "{}={}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax"
_BROWSER_ID = re.compile(r"[\w-]{32}", re.ASCII)
_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::[0-9]{1,5})?")
_MOST_FIELDS = 2000
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    """Refuses what another site's page could send, and anyone without the token, if there is one.

    A request's Host must be one of `hosts`, or the address at which it arrived.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str], token: str | None) -> None:
        self._app, self._token = app, token
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, cookies = Request(scope), list[str]()

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                for cookie in cookies:
                    headers.append("set-cookie", cookie)
            await send(message)

        if refusal := self._refusal(request):
            return await PlainTextResponse(f"{refusal}\n", 403)(scope, receive, with_headers)
        if self._token is not None and request.cookies.get(_TOKEN) != self._token:
            cookies.append(_COOKIE.format(_TOKEN, self._token))
        owner = request.cookies.get(_BROWSER, "")
        if not _BROWSER_ID.fullmatch(owner):
            cookies.append(_COOKIE.format(_BROWSER, owner := secrets.token_urlsafe(24)))
        request.state.owner = owner
        return await self._app(scope, receive, with_headers)

    def _refusal(self, request: Request) -> str:
        headers = request.headers
        host = headers.get("host", "").lower()
        parts = _HOST.fullmatch(host)
        arrived = request.scope["server"][0].removeprefix("::ffff:")
        if not parts or (parts["six"] or parts["name"]) not in {arrived, *self._hosts}:
            return "Refused: the Host is not this server. Open the address that it printed."
        followed_link = request.method == "GET" and headers.get("sec-fetch-mode") == "navigate"
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        origin = headers.get("origin", f"http://{host}").lower()
        if request.method == "POST" and "origin" not in headers and "referer" in headers:
            origin = "/".join(headers["referer"].lower().split("/")[:3])
        if origin != f"http://{host}" or (foreign and not followed_link):
            return "Refused: this request comes from another origin."
        given = request.query_params.get("token", ""), request.cookies.get(_TOKEN, "")
        if self._token is not None and not any(
            hmac.compare_digest(one.encode(errors="replace"), self._token.encode()) for one in given
        ):
            return "Refused: this page needs its token. Scan the QR code on the laptop."
        return ""


async def read_form(request: Request, most: int) -> dict[str, str]:
    """The fields of a form of at most so many bytes. Of several with one name, the last wins."""
    too_large = HTTPException(413, f"That request is too large: the limit is {most:,} bytes.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = b""
    try:
        async for piece in request.stream():
            if len(body := body + piece) > most:
                raise too_large
        fields = parse_qsl(body.decode(), True, True, errors="strict", max_num_fields=_MOST_FIELDS)
    except (ValueError, ClientDisconnect):
        raise HTTPException(400, "That is not a form of this page.") from None
    return dict(fields)
