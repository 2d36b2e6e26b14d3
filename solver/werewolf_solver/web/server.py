"""The application, and the socket that it is served on."""

import errno
import ipaddress
import os
import socket
import sqlite3
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from importlib import resources

import psutil
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from werewolf_models.errors import InputError, quoted
from werewolf_solver.formats.text import reason
from werewolf_solver.web import deck_pages, game_pages
from werewolf_solver.web.guard import Guard
from werewolf_solver.web.limits import LimitError
from werewolf_solver.web.site import Site, page
from werewolf_solver.web.worker import WorkError

_STATUSES = {LimitError: 429, InputError: 422, WorkError: 503, OSError: 503, sqlite3.Error: 503}
_STATIC = {"page.js": "text/javascript", "style.css": "text/css", "icon.svg": "image/svg+xml"}
_GRACE_SECONDS = 2


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Raises InputError."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"--host {quoted(host)} is neither an address nor a known name") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use: choose another with --port") from None
        if error.errno == errno.EADDRNOTAVAIL:
            raise InputError(f"--host {quoted(host)} is not an address of this machine") from None
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot listen on port {port} of {host}: {cause}") from None


def is_private(address: str) -> bool:
    """Whether only this machine can reach a socket with this address."""
    return ipaddress.ip_address(address).is_loopback


def urls(address: str, port: int, token: str | None) -> list[str]:
    """Where a socket with this address is reached, the likeliest for a phone first."""
    bound = ipaddress.ip_address(address)
    found = [bound]
    if bound.is_unspecified:
        family, links = (
            socket.AF_INET if bound.version == 4 else socket.AF_INET6,
            psutil.net_if_stats(),
        )
        found = [
            ipaddress.ip_address(one.address)
            for name, addresses in psutil.net_if_addrs().items()
            for one in addresses
            if one.family == family
            and "%" not in one.address
            and (name not in links or links[name].isup)
        ]
        found.sort(key=lambda one: (one.is_loopback, one.is_link_local, one.packed[0] != 192))
    hosts = [f"[{one}]" if one.version == 6 else str(one) for one in found or [bound]]
    return [f"http://{host}:{port}/" + f"?token={token}" * bool(token) for host in hosts]


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status = next(code for kind, code in _STATUSES.items() if isinstance(error, kind))
        message = request.app.state.site.shelf.without_paths(reason(error))
        if not isinstance(error, InputError | WorkError):
            message = f"The laptop could not read or write its files: {message}."
    return page("refusal", status, message=message)


def _static(name: str, kind: str) -> Callable[[Request], Response]:
    content = (resources.files(__package__) / "static" / name).read_bytes()
    return lambda _: Response(content, media_type=kind)


def application(site: Site, hosts: Collection[str], token: str | None) -> Starlette:
    """The whole page. It closes the site when it stops."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        first = next(iter(site.shelf.offered.values()))
        if site.shelf.is_named(first):
            site.warm_up(first)
        yield
        await site.close()

    static = [Route(f"/static/{name}", _static(name, kind)) for name, kind in _STATIC.items()]
    app = Starlette(
        routes=[*game_pages.ROUTES, *deck_pages.ROUTES, *static],
        middleware=[Middleware(Guard, hosts=hosts, token=token)],
        exception_handlers=dict.fromkeys((HTTPException, *_STATUSES), _refuse),
        lifespan=lifespan,
    )
    app.state.site = site
    return app


def serve(site: Site, listener: socket.socket, host: str, token: str | None) -> None:
    """Serve until a signal ends it. There is no log of requests, since they carry secrets."""
    own = socket.gethostname()
    names = [host, *([own, f"{own}.local"] if token else [])]
    config = uvicorn.Config(
        application(site, names, token),
        loop="asyncio",
        http="h11",
        ws="none",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
