"""The server over HTTP: who may ask, bad requests, limits, and processes."""

import asyncio
import os
import re
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest
import segno
from msgspec.structs import replace

from serving import MARKUP, Phone, are_gone, refusal, until
from werewolf_models.config import GAMES, config_keys, make_config
from werewolf_models.errors import TooLargeError
from werewolf_models.presets import descriptions, preset
from werewolf_solver.web import games, knobs, server, words
from werewolf_solver.web.limits import Allowance, Limits
from werewolf_solver.web.worker import Worker

DUEL = "short"
LONG = {"game": "mansion", "talk": "private"}


@pytest.fixture(scope="module")
def shared(serve):
    """A server that needs its token."""
    return serve(shared=True)


@pytest.fixture(scope="module")
def local(serve, folders):
    return serve(*reversed(folders), limits="games_each=3, jobs=2, running_jobs=1, advisers=1")


def test_only_loopback_goes_without_a_token(local):
    assert local.link == f"{local.url}/"
    assert all(map(server.is_private, ["127.0.0.1", "127.8.9.1", "::1"]))
    assert not any(map(server.is_private, ["0.0.0.0", "::", "192.168.1.7"]))
    assert server.urls("fd00::7", 80, "t") == ["http://[fd00::7]:80/?token=t"]
    assert "0.0.0.0" not in "".join(server.urls("0.0.0.0", 80, "t"))


def test_the_qr_code_carries_the_token(shared):
    assert re.fullmatch(r".*/\?token=[\w-]{22}", shared.link)
    halves = {"█": (0, 0), "▀": (0, 1), "▄": (1, 0), " ": (1, 1)}
    lines = [line for line in shared.said.splitlines() if "█" in line or "▀" in line]
    drawn = [tuple(halves[cell][half] for cell in line) for line in lines for half in (0, 1)]
    code = list(segno.make_qr(shared.link).matrix_iter())
    assert drawn[: len(code)] == code


@pytest.mark.parametrize("path", ["/", "/decks", "/static/page.js", "/?token=", "/?token=%C3%A9"])
def test_a_request_without_the_token_is_refused(shared, path):
    for answer in (Phone(shared).get(path), Phone(shared).post(path, data={"game": "duel"})):
        assert (answer.status_code, "token" in answer.text) == (403, True)
        assert "set-cookie" not in answer.headers
    assert shared.workers() == []


def test_the_token_is_needed_once_and_outlasts_a_restart(shared):
    phone, link = Phone(shared), shared.link
    assert phone.get(link).status_code == 200
    shared.stop()
    shared.start()
    assert (shared.link, phone.get("/decks").status_code) == (link, 200)


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"Origin": "http://other.example"}, "origin"),
        ({"Origin": "http://127.0.0.1:1"}, "origin"),
        ({"Origin": "null"}, "origin"),
        ({"Sec-Fetch-Site": "cross-site"}, "origin"),
        ({"Sec-Fetch-Site": "same-site"}, "origin"),
        ({"Host": "other.example"}, "Host"),
        ({"Host": "other.example", "Origin": "http://other.example"}, "Host"),
        ({"Host": "127.0.0.1.other.example"}, "Host"),
        ({"Host": "other.example@127.0.0.1"}, "Host"),
    ],
)
def test_another_origin_or_host_is_refused_with_or_without_a_token(shared, local, headers, cause):
    for one in (shared, local):
        phone = Phone(one)
        assert phone.get(one.link, headers={"Origin": one.url}).status_code == 200
        for answer in (phone.get("/", headers=headers), phone.post("/decks", headers=headers)):
            assert (answer.status_code, cause in answer.text) == (403, True)


def test_a_game_is_its_own_browsers_alone(local):
    ann, bo = Phone(local), Phone(local)
    game = ann.start("A Mansion for 5", name0="Annika", card="Seer", seat=0)
    assert "Your card: Seer" in game.text
    assert game.headers["cache-control"] == "no-store"
    assert "Annika" not in bo.get("/").text + bo.get(f"/table/{bo.deck('A Mansion for 5')}").text
    assert bo.get(game.url).status_code == 404
    assert bo.post(game.url, data={"revision": 0, "ask": 0}).status_code == 404
    bo.post(f"{game.url}/delete")
    assert ann.get(game.url).status_code == 200


def test_a_request_that_comes_twice_counts_once(local):
    phone = Phone(local)
    key = phone.deck(DUEL)
    with ThreadPoolExecutor() as pool:

        def twice(url, **fields):
            return list(pool.map(lambda _: phone.post(url, data=fields), range(2)))

        first, second = twice(f"/table/{key}", nonce="1")
        assert first.url == second.url
        twice(first.url, revision=0, ask=0, pick0=0)
        answers = twice(first.url, revision=1, ask=0, pick0=0, pick1=0)
        assert [("2 of 5" in one.text, one.status_code) for one in answers] == [(True, 200)] * 2
        assert refusal(phone.post(first.url, data={"revision": 1, "undo": "yes"}))[0] == 409
        for page in twice(first.url, revision=2, undo="yes"):
            assert "1 of 5" in page.text and "Your role: Villager." in page.text


def test_bad_requests_are_refused_by_name_and_change_nothing(local):
    phone = Phone(local)
    game, five = phone.start(DUEL).url, f"/table/{phone.deck('A Mansion for 5')}"
    clash = {"game": "mansion", "vote": "counted", "analysis": "three_sided"}
    twins = {"own.0.name": "Elder", "own.0.like": "Fox", "own.1.name": "elder"}
    for url, fields, status, cause in [
        (game, {}, 400, "revision"),
        (game, {"revision": "9" * 5000}, 400, "revision"),
        (game, {"revision": 0, "ask": 0, "pick0": "²"}, 400, "pick0"),
        (game, {"revision": 0, "ask": 7}, 422, "cannot be entered"),
        (game, {"revision": 0, "ask": 0, "pick0": 2}, 422, "Your role"),
        (five, {"name0": "Al", "name1": " AL ", "card": "-"}, 422, "Two players"),
        (five, {"name0": "x" * 61, "card": "-"}, 422, "60 letters"),
        (five, {}, 422, "which card"),
        (five, {"card": "Knight", "seat": 0}, 422, "no 'Knight'"),
        (five, {"card": "Seer", "seat": 5}, 422, "which of the players"),
        ("/decks", {"game": "mansion", "werewolves": 6}, 422, "has 6 against 6"),
        ("/decks", clash, 422, "cannot go with “Each side for itself: yes”"),
        ("/decks", {"game": "mansion", "villagers": 900}, 422, "906 players"),
        ("/decks", {"game": "mansion", **twins}, 422, "Two of your cards"),
        ("/decks", {"game": "duel", "days": 900}, 422, "200"),
        ("/decks", {"game": MARKUP}, 422, "no game"),
        ("/decks", {"game": "duel", "out": "folder"}, 422, "no key 'out'"),
        ("/decks", {"game": "x" * Limits().request_bytes}, 413, "65,536 bytes"),
        (f"/decks/{phone.deck(DUEL)}/solve", {}, 422, "never writes"),
    ]:
        answer = phone.post(url, data=fields)
        assert refusal(answer)[0] == status and cause in refusal(answer)[1], refusal(answer)
        assert "<img" not in answer.text
    assert phone.post("/decks", content=iter([b"x" * 9999] * 9)).status_code == 413
    assert phone.post("/decks", content=b"game=\xff").status_code == 400
    assert phone.post("/decks", json={"game": "duel"}).status_code == 400
    assert 'name="revision" value="0"' in phone.get(game).text


def test_no_request_names_a_path(local, folders):
    phone = Phone(local)
    deck = f"/decks/{phone.deck(DUEL)}"
    assert phone.get(f"{deck}/files/0").content == (folders[1] / "strategy.csv").read_bytes()
    for path in (f"{deck}/files/strategy.csv", f"{deck}/files/-1", "/static/%2e%2e/site.py"):
        assert phone.get(path).status_code == 404
    for path in ("/decks/short", f"/decks?from={folders[1]}", "/static/%00"):
        assert phone.get(path).status_code == 404
    assert str(folders[1].parent) not in phone.get("/").text + phone.get(deck).text


def test_saved_games_have_a_limit(local):
    phone = Phone(local)
    saved = [phone.start(DUEL).url for _ in range(3)]
    status, message = refusal(phone.start(DUEL))
    assert (status, "at most 3 games" in message) == (429, True)
    phone.post(f"{saved[0]}/delete")
    assert phone.start(DUEL).status_code == 200


def test_the_queue_has_a_limit_and_cancel_kills_the_solve(local):
    ann, bo = Phone(local), Phone(local)
    running, waiting = (ann.post("/decks", data=LONG | {"villagers": n}).url for n in (3, 4))
    assert "Waiting for other solves" in ann.get(waiting).text
    status, message = refusal(ann.post("/decks", data=LONG | {"villagers": 5}))
    assert (status, "at most 2 solves" in message) == (429, True)
    ann.post(f"{waiting}/solve", data={"cancel": "yes"})
    solvers = until(local.solvers)
    assert bo.post("/decks", data=LONG).url == running
    assert "Another phone" in ann.post(f"{running}/solve", data={"cancel": "yes"}).text
    assert local.solvers() == solvers
    assert "no solve is running" in bo.post(f"{running}/solve", data={"cancel": "yes"}).text
    assert are_gone(solvers) and local.solvers() == []


@pytest.mark.parametrize(("allowance", "cause"), [("0.1, 9", "time"), ("600, 0.001", "memory")])
def test_a_solve_is_stopped_at_its_limits(serve, allowance, cause):
    tight = serve(limits=f"job=Allowance({allowance})")
    phone = Phone(tight)
    assert f"{cause} limit" in phone.settled(phone.post("/decks", data=LONG).url).text
    assert tight.workers() == []


def test_workers_that_share_memory_give_up_caches_before_work():
    async def run():
        crew = []
        idle, busy = (Worker(Allowance(600, 0.25), crew) for _ in range(2))
        hold = "import sys, time; sys.kept = b'x' * ({} << 20); time.sleep(1)".format
        try:
            await idle.call(partial(exec, hold(150)))
            first = psutil.Process(await idle.call(os.getpid))
            await busy.call(partial(exec, hold(150)))
            assert are_gone([first])
            with pytest.raises(TooLargeError, match=r"memory limit of 0\.25 GiB"):
                await busy.call(partial(exec, hold(300)))
            assert await idle.call(partial(abs, -1)) == 1
        finally:
            await asyncio.gather(*(one.end() for one in crew))

    with ThreadPoolExecutor() as pool:  # A browser's tests may hold this thread's event loop.
        pool.submit(asyncio.run, run()).result()


def test_a_game_takes_entries_while_its_solve_outlasts_every_kind_of_stop(serve):
    one = serve()
    phone = Phone(one)
    game = phone.start("The printed Mansion", card="-").url
    claims = {f"pick{seat}": seat * (seat < 4) for seat in range(9)}
    assert "Who was executed?" in phone.post(game, data={"revision": 0, "ask": 0, **claims}).text
    solvers = until(one.solvers)
    one.stop(kill=True)
    one.start()
    assert "Player 2 claims Seer" in phone.get(game).text
    solvers += until(one.solvers)
    one.process.send_signal(signal.SIGINT)
    assert (one.process.wait(), are_gone(solvers)) == (130, True)


def test_a_port_in_use_is_named(run_solve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = run_solve("serve", "--port", port)
    assert (run.code, run.out) == (2, "")
    assert f"port {port} is already in use" in run.err


@pytest.mark.parametrize(
    ("which", "file", "text", "cause"),
    [
        (0, "result.json", None, "holds no result.json"),
        (0, "result.json", "{", "result.json is damaged"),
        (0, "village.csv", None, "village.csv"),
        (0, "adversary.csv", "step,if\n", "adversary.csv"),
        (1, "strategy.csv", "", "strategy.csv"),
    ],
)
def test_a_damaged_folder_is_named(run_solve, folders, tmp_path, which, file, text, cause):
    folder = shutil.copytree(folders[which], tmp_path / "copy")
    (folder / file).unlink() if text is None else (folder / file).write_text(text)
    run = run_solve("serve", folder, "--port", 0)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err and str(folder) in run.err


def test_the_builder_has_a_control_for_every_key_and_holds_every_preset():
    for game, kind in GAMES.items():
        keys = [knob.key for group in knobs.GROUPS[game].values() for knob in group]
        assert sorted(keys) == sorted(set(kind.__struct_fields__) - {"cards"})
    own = {MARKUP: {"like": "Werewolf", "seen_as_werewolf": False}}
    for config in (*map(preset, descriptions()), make_config({"game": "mansion", "cards": own})):
        form = knobs.settings({k: v for k, v in config_keys(config).items() if k != "cards"})
        for at, card in enumerate(knobs.own_settings(config)):
            form |= {f"own.{at}.{key}": value for key, value in card.items()}
        assert knobs.config_from(form) == config


def test_a_choice_counts_only_under_the_pick_that_brings_it_up():
    config = make_config({"game": "mansion", "knight_claims_on": "never", "mediums": 0})
    game = games.Game(title="", config=config, practice=False, seed=0, names=tuple("ABCDEFGH"))
    for picks in ([1] + [0] * 7, [7]):
        game = replace(game, steps=(*game.steps, games.step(game, None, 0, picks)))
    look, first, *seconds = games.board(game, None).asks[0].choices
    assert [choice.needs for choice in seconds] == [(1, at) for at in range(1, 8)]
    picks = [look.options.index("G"), first.options.index("A"), *[1] * len(seconds)]
    game = replace(game, steps=(*game.steps, games.step(game, None, 0, picks)))
    assert games.board(game, None).log[-1] == "A looks at G; shortlist A; shortlist B"


def test_rounding_never_claims_more_than_is_known():
    assert [words.percent(p) for p in (0, 1e-5, 0.5, 1 - 1e-5, 1)] == [
        *("0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%")
    ]
    assert words.guarantee(0.302599, 0.302601).text == "30.25% to 30.27%"
    assert words.guarantee(0.25, 1).text == "at least 25.00%"
    assert words.guarantee(0.4, 0.5).since(words.guarantee(0.25, 0.25)) == "+15.0 to +25.0"


def test_the_manual_states_the_limits():
    page, limits = (Path(__file__).parents[2] / "docs" / "serve.md").read_text("utf-8"), Limits()
    for figure in (
        f"{limits.request_bytes:,} bytes",
        f"{limits.games_each} for a browser, {limits.games:,} in all",
        f"{limits.idle_days} days",
        f"{limits.jobs}, of which {limits.running_jobs} run",
        f"{limits.search_seconds:g} s",
        f"{limits.advice.seconds:g} s each, and {limits.advice.gibibytes:g} GiB",
    ):
        assert figure in page
