"""Each part of the page from start to end, in a real browser at a phone's width."""

import json
import re
import shutil
import time
from itertools import chain

import pytest

from browsing import launched, sync_api
from serving import MARKUP, PATIENCE, are_gone, until
from werewolf_solver import solve, verify_result

expect = sync_api.expect
NAMES = ["Ann", MARKUP, "李 雷", "o'Neil", "Wolfeschlegelsteinhausenbergerdorff" + "f" * 25]

# Controls with no name, or too small for a thumb; and whatever is wider than the screen.
FAULTS = """() => [...document.querySelectorAll("input, select, button, summary, a.button, .bar a")]
  .filter((one) => one.checkVisibility())
  .filter((one) => one.getBoundingClientRect().height < 43.5
    || !(one.ariaLabel || one.labels?.[0]?.innerText || one.innerText)?.trim())
  .map((one) => one.outerHTML)
  .concat(document.documentElement.scrollWidth > innerWidth ? ["too wide"] : [])"""
FIGURES = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const number = (within, at = 0) => Number(all("data", within)[at].value);
  const name = (within) => within.querySelector("bdi").textContent;
  return {
    value: number(document.getElementById("value")),
    cards: Object.fromEntries(all(".players li").map((player) => [name(player),
      Object.fromEntries(all(".odds > span", player).map((card) => [name(card), number(card)]))])),
    moves: all(".moves tbody tr").map((row) =>
      [row.cells[0].textContent.toLowerCase(), number(row), number(row, 1)]),
  };
}"""


@pytest.fixture(scope="module")
def browser():
    with launched() as one:
        yield one


@pytest.fixture(scope="module")
def server(serve, folders):
    return serve(*folders, shared=True)


class Hand:
    """Taps as a player does. Every screen that it reaches is checked for faults."""

    def __init__(self, page):
        self.page = page

    def rest(self):
        # A page that is leaving stays busy, and the next shows no state until its script has run.
        self.gone("html.busy")
        self.page.wait_for_load_state()
        self.gone("html.busy, html.settling, [data-pending]")
        assert self.page.evaluate(FAULTS) == []

    def gone(self, selector):
        expect(self.page.locator(selector)).to_have_count(0, timeout=1000 * PATIENCE)

    def sees(self, text, seconds=90):
        body = self.page.locator("body")
        expect(body).to_contain_text(text, use_inner_text=True, timeout=1000 * seconds)

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def tap(self, name):
        self.button(name).click()
        self.rest()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()
        self.rest()

    def option(self, group, name):
        choice = self.page.get_by_role("group", name=group, exact=True).last
        return choice.get_by_role("radio", name=name, exact=True)

    def enter(self, **picks):
        for group, name in picks.items():
            self.option(group, name).check()
        self.tap("Enter")

    def double_tap(self, name):
        """The second tap comes once the first has had its effect, as on a quick server.

        The page's clock stands still meanwhile, so a slow machine makes no two taps of it.
        """
        button = self.button(name)
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        self.page.clock.set_fixed_time(time.time())
        for _ in range(2):
            self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            self.gone("html.busy")
        self.page.clock.set_system_time(time.time())
        self.rest()

    def log(self):
        return self.page.locator(".log li").all_text_contents()

    def agrees_with(self, run):
        """The page's figures are those of `solve advise --json`."""
        assert run.code == 0, run.err
        shown, printed = self.page.evaluate(FIGURES), run.json
        assert shown["value"] == pytest.approx(printed["value"], abs=1e-9)
        expect(self.page.locator("#value")).to_contain_text(f"{printed['value']:.1%}")
        assert shown["cards"] == {n: pytest.approx(odds) for n, odds in printed["cards"].items()}
        moves = {one["move"].lower(): (one["chance"], one["value"]) for one in printed["moves"]}
        assert moves
        assert {move: pytest.approx(tuple(rest)) for move, *rest in shown["moves"]} == moves
        assert moves[self.page.locator("#drawn").text_content().lower()][0] > 0


@pytest.fixture
def hand(browser, server):
    """The test fails on a script error, a dialog, or a request to another host."""
    context = browser.new_context(viewport={"width": 390, "height": 780}, color_scheme="dark")
    context.set_default_timeout(120_000)
    page, complaints = context.new_page(), []
    for event in ("pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.on("console", lambda one: "Security Policy" in one.text and complaints.append(one.text))
    page.on("request", lambda one: one.url.startswith(server.url) or complaints.append(one.url))
    page.goto(server.link)
    yield Hand(page)
    context.close()
    assert complaints == []


def test_a_mansion_at_the_table(hand, server, folders, run_solve):
    page, (ann, markup, li, neil, long) = hand.page, NAMES
    hand.follow("A Mansion for 5")
    for seat, name in enumerate(NAMES, 1):
        page.get_by_label(f"Player {seat}", exact=True).fill(name)
    page.get_by_label("Me: player 3").check()
    page.reload()
    hand.tap("Start")
    hand.sees("Say which card you hold")
    page.get_by_role("radio", name="Villager", exact=True).check()
    hand.double_tap("Start")
    hand.sees(f"You are {li}. Your card: Villager.")
    hand.rest()

    hand.option(ann, "Seer").check()
    page.reload()
    expect(hand.option(ann, "Seer")).to_be_checked()
    hand.enter(**{markup: "Seer"})
    assert hand.log() == [f"Ann claims Seer; {markup} claims Seer"]
    flags = "--players", ",".join(NAMES), "--as", f"{li}=Villager", "--json"
    hand.agrees_with(run_solve("advise", folders[0], *flags, stdin=hand.log()[0]))
    drawn = page.locator("#drawn").inner_text()
    page.get_by_text("What this rests on").click()
    hand.sees("The odds")

    hand.tap("Hide secrets")
    page.reload()
    hand.sees("Who was executed?")
    assert not re.search(r"%|Your card|Advised", page.locator("body").inner_text())
    hand.tap("Show secrets")

    hand.option("Executed", long).check()
    server.stop(kill=True)
    hand.tap("Enter")
    hand.sees("The laptop does not answer")
    server.start()
    hand.double_tap("Enter")
    assert hand.log()[1:] == [f"Execute {long}"]
    hand.double_tap("Undo")
    assert (len(hand.log()), page.locator("#drawn").inner_text()) == (1, drawn)
    hand.enter(Executed=long)
    hand.agrees_with(run_solve("advise", folders[0], *flags, stdin="\n".join(hand.log())))
    drawn = page.locator("#drawn").text_content()
    hand.tap("Fill in")
    hand.tap("Enter")
    assert hand.log()[2] == drawn

    hand.enter(**dict.fromkeys([ann, markup, li, neil], "Died"))
    expect(page.get_by_role("alert")).not_to_be_empty()
    page.go_back()
    page.go_forward()
    hand.rest()
    assert len(hand.log()) == 3
    hand.tap("Undo")
    hand.tap("Undo")
    hand.enter(Executed=markup)
    page.get_by_text("The game has ended").click()
    hand.option("Who has won", "the Fox wins").check()
    page.get_by_role("button", name="Enter").last.click()
    hand.sees("The game is over")
    hand.follow("Games")
    expect(page.get_by_role("link", name="3 steps")).to_have_count(1)
    page.get_by_text("Delete", exact=True).click()
    hand.tap("Delete for good")
    hand.gone("a[href^='/games/']")


def test_a_duel_from_any_score_in_two_tabs_and_by_keyboard(hand, folders, run_solve):
    page = hand.page
    hand.follow("short")
    page.get_by_label("Your name").fill("Ann")
    page.get_by_label("The other player").fill(MARKUP)
    page.keyboard.press("Enter")
    page.get_by_text("Start from another score").click()
    hand.enter(**{"Yours first": "1-0"})
    hand.tap("Villager")
    page.locator("h1").focus()
    for key in ("Tab", "Tab", "Tab", "Tab", "Tab", "Space", "ArrowRight", "Tab", "Space", "Enter"):
        page.keyboard.press(key)
    hand.sees("Your Torch meets their Shield")
    hand.rest()
    entries = "score 1-0\nvillager\ntorch shield"
    players = "--players", f"Ann,{MARKUP}"
    hand.agrees_with(run_solve("advise", folders[1], *players, "--json", stdin=entries))

    other = Hand(page.context.new_page())
    other.page.goto(page.url)
    other.enter(**{"Your card": "Shield", "Their card": "Shield"})
    hand.enter(**{"Your card": "Torch", "Their card": "Torch"})
    hand.sees("That was for an earlier position")
    hand.sees("3 of 5")
    other.tap("Undo")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # The phone wakes up.
    hand.sees("2 of 5")
    hand.enter(**{"Your card": "Shield", "Their card": "Attack"})
    hand.sees("You win the match, 2-0.")


def test_practice_with_its_reviews_and_cribs(hand, folders, run_solve):
    page = hand.page
    hand.follow("Practice")
    hand.follow("short")
    hand.tap("Start")
    hand.sees("Round 1")
    hand.double_tap("Torch")
    assert len(hand.log()) == 1
    while page.get_by_role("button", name="Torch").count():
        hand.tap("Torch")
    hand.sees("Your costliest moves")
    played = run_solve("play", folders[1], "--seed", 3, stdin="torch\n" * len(hand.log())).out
    printed = re.findall(r"Torch was worth (.*)%, Shield (.*)%", played)
    shown = page.locator(".mistakes data").evaluate_all("all => all.map((one) => one.value)")
    assert printed and [f"{100 * float(one):.2f}" for one in shown] == [*chain(*printed)]

    hand.follow("Games")
    hand.follow("A Mansion for 5")
    page.get_by_role("radio", name="Werewolf").check()
    hand.tap("Start")
    hand.sees("Your card: Werewolf")
    while page.get_by_role("link", name="Hint").count():
        hand.follow("Hint")
        hand.sees("The Werewolves win")
        if hand.button("Fill in").count():
            hand.tap("Fill in")
        page.reload()
        hand.tap("Play")
        expect(page.get_by_role("alert")).to_be_empty()
    hand.sees("No mistakes")
    expect(page.locator(".pairs dd").first).to_have_text("Werewolf")

    for deck, sheets, text in (("short", 1, "As a Villager"), ("A Mansion for 5", 2, "By day")):
        hand.follow(re.compile("Games|Practice"))
        hand.follow(f"Cribs for {deck}")
        hand.tap("Work out the cribs")
        hand.sees(text)
        assert len(re.findall(rb"/Type /Page\b", page.pdf())) == sheets


def test_building_cancelling_comparing_and_downloading_decks(hand, server, tmp_path):
    page = hand.page
    hand.follow("Decks")
    for _ in range(4):
        hand.button("More: Werewolves").click()
    hand.tap("Solve for 13 players")
    hand.sees("has 6 against 6")
    page.get_by_label("Werewolves", exact=True).fill("2")
    hand.button("Solve for 9 players").click()
    hand.sees("The Village can be sure to win", PATIENCE)
    solvers = server.solvers()
    assert len(solvers) == 1
    hand.tap("Cancel")
    hand.sees("no solve is running")
    assert until(lambda: are_gone(solvers))

    hand.follow("Change it")
    for card in ("Medium", "Knight", "Fox"):
        page.get_by_role("switch", name=card, exact=True).uncheck()
    hand.button("Fewer: Werewolves").click()
    hand.button("Fewer: Villagers").click()
    page.reload()
    hand.tap("Solve for 4 players")
    hand.sees("What this means")
    hand.follow("Change it")
    page.get_by_text("Add a card of your own").click()
    page.get_by_label("Its name").fill(MARKUP)
    hand.tap("Solve for 5 players")
    hand.sees("Compared with your last deck")
    own = {"cards": {MARKUP: {"like": "Villager"}}}
    old, new = (solve("mansion4", keys)["village_guarantee"]["lower"] for keys in ({}, own))
    row = page.locator("#comparison tr").last
    expect(row).to_contain_text(re.compile(rf"{old:.2%}.*{new:.2%}.*{100 * (new - old):.1f} p"))
    hand.sees(f"1 {MARKUP} (like the Villager)")

    hand.tap("Write the report")
    for link in page.locator("a[download]").all():
        with page.expect_download() as download:
            link.click()
        shutil.copy(download.value.path(), tmp_path / download.value.suggested_filename)
    assert verify_result(tmp_path).passed
    assert MARKUP in json.loads((tmp_path / "result.json").read_text())["config"]["cards"]
    report = (tmp_path / "report.html").read_text()
    assert "Your Mansion for 5" in report and str(server.home) not in report

    server.stop()
    server.start()
    page.reload()
    hand.sees("Compared with your last deck")
    assert server.solvers() == []
