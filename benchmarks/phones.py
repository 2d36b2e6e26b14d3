"""Nine phones follow games of the full deck through `solve serve`, while it solves another deck.

    python benchmarks/phones.py DIR [GAMES [SPREAD]]

DIR holds the guarantee of mansion9. Each phone holds its own card, and enters every public event
at a random moment within SPREAD seconds. An answer's time runs from that tap until the page has its
advice. The games are seeded practice games in which the Village plays its draws; playing them first
also compiles the kernels. The server starts afresh, and is given ten seconds for typing names.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event

import httpx
import numpy as np
import psutil
from msgspec.structs import replace
from processes import SOLVE

from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.practice import Coach
from werewolf_solver.web.mansion import picks_for

_POLL = 0.05
_TYPING = 10
_LONG_SOLVE = {"game": "mansion", "talk": "private"}


def script(adviser, seed):
    """A game's deal, and the fields of each entry in its form."""
    coach = Coach(adviser)
    game = coach.start(seed=seed)
    while (scene := coach.scene(game)).forms:
        drawn = adviser.advise(scene.record).drawn.entry
        ask, picks = picks_for(scene.forms, drawn)
        game = coach.play(game, scene.forms[ask].entry([pick or 0 for pick in picks]))
    opened = scene.record.entries[:1]
    adviser.advise(replace(scene.record, seat=scene.deal.index("Fox"), card="Fox", entries=opened))
    steps = []
    for at, entry in enumerate(scene.record.entries[:-1]):
        forms = adviser.forms(replace(scene.record, entries=scene.record.entries[:at]))
        ask, picks = picks_for(forms, entry) or (0, [0] * len(forms[0].fields))
        fields = {f"pick{place}": pick or 0 for place, pick in enumerate(picks)}
        steps.append({"revision": at, "ask": ask, **fields})
    return scene.deal, steps


def tap(phone, url, fields, delay):
    """The page's address, and the seconds until it has its advice."""
    time.sleep(delay)
    began = time.monotonic()
    page = phone.post(url, data=fields).raise_for_status()
    while "data-pending" in page.text:
        time.sleep(_POLL)
        page = phone.get(page.url).raise_for_status()
    assert 'id="value"' in page.text, page.text
    return page.url, time.monotonic() - began


def own_processes(server):
    """The server and its workers, apart from the solve."""
    return [server, *(one for one in server.children() if "nice" not in one.cmdline())]


def peak_memory(server, done):
    peak = 0
    while not done.wait(0.1):
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in own_processes(server)))
    return peak / 2**30


def cpu_seconds(server):
    return Counter({one.pid: sum(one.cpu_times()[:2]) for one in own_processes(server)})


def follow(server, url, scripts, spread, pool):
    """Each answer's seconds, and each event's CPU seconds: in all, and in the busiest process."""
    connect = partial(httpx.Client, base_url=url, follow_redirects=True, timeout=600)
    designer, *phones = (connect(trust_env=False) for _ in range(10))
    table = re.search(r"/table/\w+", designer.get("/").text)[0]
    time.sleep(_TYPING)
    dice, seconds, events = random.Random(0), [], []
    for deal, steps in scripts:
        urls = [table] * len(phones)
        starts = [{"seat": seat, "card": card} for seat, card in enumerate(deal)]
        for fields in (starts, *([step] * len(phones) for step in steps)):
            deck = designer.post("/decks", data=_LONG_SOLVE)
            assert "data-pending" in deck.text, "the solve has ended: time fewer games"
            before, delays = cpu_seconds(server), [dice.uniform(0, spread) for _ in phones]
            urls, times = zip(*pool.map(tap, phones, urls, fields, delays), strict=True)
            seconds += times
            spent = (cpu_seconds(server) - before).values()
            events.append((sum(spent), max(spent)))
    return np.array(seconds), *np.transpose(events)


def main(folder, games="3", spread="3"):
    adviser = Adviser.read(Path(folder))
    scripts = [script(adviser, seed) for seed in range(int(games))]
    with tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(10) as pool:
        environment = os.environ | {"XDG_DATA_HOME": home, "XDG_CACHE_HOME": home}
        command = [sys.executable, *SOLVE, "serve", folder, "--port", "0"]
        server = psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        done = Event()
        memory = pool.submit(peak_memory, server, done)
        try:
            url = server.stdout.readline().split()[-1]
            seconds, totals, busiest = follow(server, url, scripts, float(spread), pool)
        finally:
            done.set()
            server.terminate()
            server.wait()
    print(f"{len(seconds)} answers, with a load average of {psutil.getloadavg()[0]:.1f}")
    print(f"within 3 s: {np.mean(seconds <= 3):.1%}")
    for name, values in {
        "an answer, wall": seconds,
        "nine answers, CPU": totals,
        "nine answers, CPU of the busiest process": busiest,
    }.items():
        median, high, most = np.percentile(values, [50, 95, 100])
        print(f"{name}: median {median:.2f} s, 95% within {high:.2f} s, longest {most:.2f} s")
    print(f"CPU for an answer: {totals.sum() / len(seconds):.2f} s on average")
    print("CPU by event:", " ".join(f"{one:.1f}" for one in totals))
    print(f"peak memory without the solve: {memory.result():.2f} GiB")


if __name__ == "__main__":
    main(*sys.argv[1:])
