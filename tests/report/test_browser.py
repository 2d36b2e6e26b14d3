"""The page in a real browser."""

import csv
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from browsing import launched, sync_api
from werewolf_solver import solve

MARKUP = '<img src=x onerror=alert(1)> &amp; "{{ 7 * 7 }}" <script>'
PUBLISHED = Path(__file__).resolve().parents[2] / "results" / "index.html"

# Each chart's labels that leave the screen, are too small to read, or lie over one another.
ILLEGIBLE = """() => [...document.querySelectorAll("svg[role=img]")].flatMap((chart) => {
  const labels = [...chart.querySelectorAll("text")].map((t) => [t, t.getBoundingClientRect()]);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return labels.filter(([text, box]) => box.left < 0 || box.right > innerWidth || box.height < 11
    || labels.some(([other, its]) => other !== text && overlap(box, its))
  ).map(([text]) => text.textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    with launched() as one:
        yield one


@pytest.fixture
def visit(browser):
    """Open a file. The test fails on any console message, dialog or further request."""
    page = browser.new_page(offline=True)
    complaints, requests, opened = [], [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.on("request", lambda request: requests.append(request.url))

    def go(path, width=1000, theme="light"):
        opened.append(path.as_uri())
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(opened[-1])
        return page

    yield go
    page.close()
    assert complaints == []
    assert requests == opened


@pytest.fixture(scope="module")
def page_file(run_solve, duel_folder, tmp_path_factory):
    root = tmp_path_factory.mktemp("page")
    solve("mansion5", out=root / "results" / MARKUP)
    solve("mansion5", {"foxes": 0, "villagers": 3}, out=root / "results" / "no-fox")
    solve("duel", {"days": 3, "footprints": 2}, out=root / "results" / "short")
    game = root / "<b>pennies.nfg"
    game.write_text('NFG 1 R "<i>" { "A" "B" } { 2 2 }\n1 -1 -1 1 -1 1 1 -1\n')
    solve(game, out=root / "results" / "pennies")
    folders = (duel_folder, root / "results")
    assert run_solve("report", *folders, "--title", f"</title>{MARKUP}", "--out", root).code == 0
    return root / "index.html"


def play(page, own, theirs):
    page.get_by_role("group", name="You play").get_by_role("button", name=own).click()
    page.get_by_role("group", name="They play").get_by_role("button", name=theirs).click()


@pytest.mark.parametrize(
    ("score", "role", "days", "last", "ending"),
    [
        ("2-1", "Werewolf", ["TS", "SS"], "AT", "won the round, on day 3"),
        ("1-2", "Villager", ["ST", "SS", "TS"], "TA", "lost the round, on day 4"),
        ("0-0", "Villager", ["TT"], "ST", "won the round, on day 2"),
        ("1-0", "Werewolf", ["SS"] * 4, "ST", "won the round, on day 5"),
    ],
)
def test_the_explorer_shows_the_tables_numbers(
    visit, page_file, duel_folder, score, role, days, last, ending
):
    cards = {"S": "Shield", "T": "Torch", "A": "Attack"}
    hand = ["shield", "torch", "attack"][: 2 + (role == "Werewolf")]
    with (duel_folder / "strategy.csv").open() as file:
        table = {
            row["history"]: row
            for row in csv.DictReader(file)
            if (f"{row['own_wins']}-{row['other_wins']}", row["role"]) == (score, role.lower())
        }
    page = visit(page_file)
    page.get_by_label("Score, yours first").select_option(score)
    page.get_by_label("Your role").select_option(label=role)

    def check(past):
        row = table[" ".join(past) or "start"]
        columns = [column for card in hand for column in (card, f"{card}_value")]
        columns += ["other_is_werewolf"] * (role == "Villager")
        shown = re.findall(r"([\d.]+)%", page.inner_text("#explorer"))
        wanted = [100 * float(row[column]) for column in columns]
        assert list(map(float, shown)) == pytest.approx(wanted, abs=0.0501)
        assert f"Day {row['day']} of 5, with {row['footprints']} of 3" in page.inner_text("#moment")

    for day, (own, theirs) in enumerate([*days, last]):
        check(days[:day])
        play(page, cards[own], cards[theirs])
    assert ending in page.inner_text("#moment")
    page.get_by_role("button", name="Back a day").click()
    check(days)
    page.get_by_role("button", name="Start again").click()
    check([])


def test_back_first_takes_back_a_chosen_card_and_the_keyboard_keeps_its_place(visit, page_file):
    page = visit(page_file)
    own, back = page.get_by_role("group", name="You play"), page.locator("#back")
    for name in ("Back a day", "Start again"):
        play(page, "Shield", "Shield")
        own.get_by_role("button", name="Torch").click()
        back.press("Enter")
        assert "Day 2" in page.inner_text("#moment")
        assert own.get_by_role("button", pressed=True).count() == 0
        page.get_by_role("button", name=name).press("Enter")
        assert "Day 1" in page.inner_text("#moment")
        sync_api.expect(own.get_by_role("button", name="Shield")).to_be_focused()


def test_a_guess_after_their_mistake_is_not_shown_as_odds(visit, page_file):
    """On day 4 with no footprint turned, neither role plays Torch."""
    page = visit(page_file)
    for theirs in ("Shield", "Shield", "Shield", "Torch"):
        assert "%" in page.inner_text("#belief")
        play(page, "Shield", theirs)
    assert "mistake" in page.inner_text("#belief")
    assert "%" not in page.inner_text("#belief")


def test_after_the_browsers_back_the_table_is_that_of_the_menus(browser, page_file):
    page = browser.new_page(offline=True)
    page.goto(page_file.as_uri())
    page.get_by_label("Score, yours first").select_option("2-1")
    page.get_by_label("Your role").select_option(label="Werewolf")
    chosen = page.inner_text("#advice")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#score"), page.input_value("#role")) == ("2-1", "1")
    sync_api.expect(page.locator("#advice")).to_have_text(chosen, use_inner_text=True)
    page.close()


@pytest.mark.usefixtures("taken_as_proven")
def test_an_empty_worth_is_not_shown_as_zero(visit, report, duel_folder, tmp_path):
    table = shutil.copytree(duel_folder, tmp_path / "duel") / "strategy.csv"
    header, first, *rest = table.read_text().splitlines()
    cells = zip(header.split(","), first.split(","), strict=True)
    first = ",".join("" if column.endswith("_value") else cell for column, cell in cells)
    table.write_text("\n".join([header, first, *rest]))
    report(table.parent)
    page = visit(tmp_path / "report" / "index.html")
    assert page.locator("#advice td.number").all_inner_texts() == ["not given"] * 2


def test_markup_stays_text(visit, page_file):
    page = visit(page_file)
    assert page.title() == page.inner_text("h1") == f"</title>{MARKUP}"
    sources = page.text_content("#all-results")
    assert f"results/{MARKUP}" in sources
    assert "<b>pennies.nfg" in sources
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize("width", [320, 1000])
@pytest.mark.parametrize("published", [False, True])
def test_the_page_fits_and_its_charts_can_be_read(visit, page_file, published, width):
    if published and not PUBLISHED.exists():
        pytest.skip("results/remake.py has not been run")
    page = visit(PUBLISHED if published else page_file, width)
    page.eval_on_selector_all("details", "all => all.forEach((one) => one.open = true)")
    assert page.locator("svg[role=img]").count() >= 4
    assert page.evaluate(ILLEGIBLE) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    links = page.eval_on_selector_all("a", "links => links.map((a) => a.getAttribute('href'))")
    (manual,) = {link for link in links if not link.startswith("#")}
    assert [link for link in set(links) - {manual} if page.locator(link).count() != 1] == []
    assert ((PUBLISHED if published else page_file).parent / unquote(manual)).is_file()


def test_a_phone_opens_on_the_verdicts_and_finds_its_way_back(visit, page_file):
    page = visit(PUBLISHED if PUBLISHED.exists() else page_file, 390)
    verdicts = page.locator(".verdict")
    assert verdicts.count() == 2
    for part in verdicts.locator("h2, .figures").all():
        sync_api.expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") < 6000
    assert not page.locator("#explorer").is_visible()
    page.get_by_role("link", name="Explore a round").click()
    sync_api.expect(page.locator("#explorer")).to_be_in_viewport()
    sync_api.expect(page.locator(".up")).to_be_in_viewport()
    page.locator(".up").click()
    sync_api.expect(page.locator("#contents")).to_be_in_viewport()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_page_and_its_charts_follow_the_theme(visit, page_file, theme):
    page = visit(page_file, theme=theme)

    def is_light(selector, paint):
        colours = page.eval_on_selector_all(
            selector, f"all => all.map((one) => getComputedStyle(one).{paint})"
        )
        return {sum(map(int, re.findall(r"\d+", colour))) > 383 for colour in colours}

    assert is_light("body", "backgroundColor") == {theme == "light"}
    assert is_light("p", "color") == is_light("svg text", "fill") == {theme == "dark"}


def test_the_crib_sheet_prints_on_one_page(visit, page_file):
    page = visit(page_file)
    page.eval_on_selector("#duel-crib", "sheet => document.body.replaceChildren(sheet)")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
