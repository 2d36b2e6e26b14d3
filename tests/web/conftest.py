"""Servers and results for the page's tests."""

import pytest

from serving import Server
from werewolf_solver import solve


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """A Mansion for five and a short Duel, as `solve --out` writes them."""
    root = tmp_path_factory.mktemp("served")
    solve("mansion5", out=root / "five")
    solve("duel", {"victories": 2}, out=root / "short")
    return root / "five", root / "short"


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Start a server: `serve(*folders, limits="jobs=1", shared=False)`."""
    bytecode, servers = tmp_path_factory.mktemp("bytecode"), []

    def start(*folders, **options):
        servers.append(Server(tmp_path_factory.mktemp("home"), bytecode, *folders, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
