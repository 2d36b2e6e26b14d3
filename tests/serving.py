"""`solve serve` in a process of its own, on loopback, and a phone that uses it over HTTP."""

import html
import os
import re
import subprocess
import sys
import time

import httpx
import psutil

PATIENCE = 600
"""Seconds. On a fresh checkout, kernels are compiled meanwhile."""
MARKUP = '<img src=x onerror=alert(1)> {{7*7}} "&amp'

_MAIN = """
import secrets
from functools import partial
from werewolf_solver.__main__ import main
from werewolf_solver.web import limits, server
from werewolf_solver.web.limits import Allowance
limits.Limits = partial(limits.Limits, {limits})
secrets.randbits = lambda bits: 3  # The seed of every game.
if {shared}:  # As on an address that other machines can reach.
    server.is_private = lambda address: False
main()
"""


def until(condition):
    """The first true value of a function."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def are_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


class Server:
    """Keeps its files in `home`, and its port over a restart."""

    def __init__(self, home, bytecode, *folders, limits="", shared=False):
        self.home, self.folders, self.port = home, folders, 0
        self._main = _MAIN.format(limits=limits, shared=shared)
        self._environment = os.environ | {
            "XDG_DATA_HOME": str(home / "data"),
            "XDG_CACHE_HOME": str(home / "cache"),
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", str(bytecode)),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        self.start()

    def start(self):
        arguments = ["serve", *map(str, self.folders), "--port", str(self.port)]
        with (self.home / "errors").open("a") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-c", self._main, *arguments],
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                env=self._environment,
            )
        self.said = ""
        with self.process.stdout as lines:
            while "Ctrl-C" not in self.said and (line := lines.readline()):
                self.said += line
        found = re.search(r"(http://127\.0\.0\.1:(\d+))/\S*", self.said)
        assert found, self.errors
        self.link, self.url, self.port = found[0], found[1], int(found[2])

    @property
    def errors(self):
        return (self.home / "errors").read_text()

    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def solvers(self):
        """The workers of long jobs."""
        return [one for one in self.workers() if not are_gone([one]) and "nice" in one.cmdline()]

    def stop(self, kill=False):
        """However it ends, it must leave no process behind."""
        if self.process.poll() is None:
            workers = self.workers()
            self.process.kill() if kill else self.process.terminate()
            self.process.wait(PATIENCE)
            assert until(lambda: are_gone(workers)) if kill else are_gone(workers)
        assert "Traceback" not in self.errors, self.errors


class Phone(httpx.Client):
    """A browser without scripts."""

    def __init__(self, server):
        super().__init__(
            base_url=server.url, follow_redirects=True, timeout=PATIENCE, trust_env=False
        )

    def deck(self, name):
        """The key of a deck on offer."""
        return re.search(rf'/table/(\w+)">\s*<strong>{name}', self.get("/").text)[1]

    def start(self, name, **fields):
        """The answer to starting a game at the table."""
        return self.post(f"/table/{self.deck(name)}", data=fields)

    def settled(self, url):
        """A page, once it waits for nothing."""
        return until(lambda: "data-pending" not in (page := self.get(url)).text and page)


def refusal(response):
    """The status and the message of a refused request."""
    return response.status_code, html.unescape(re.search('"refusal".*?>(.*)</p>', response.text)[1])
