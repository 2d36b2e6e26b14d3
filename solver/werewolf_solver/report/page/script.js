"use strict";

// On a phone, only each question's answer shows until it is asked for, by a tap or by a link.
if (matchMedia("(max-width: 40rem)").matches) {
  for (const details of document.querySelectorAll(".more")) details.open = false;
}
function unfold() {
  const target = document.getElementById(location.hash.slice(1));
  target?.querySelector(":scope > .more")?.setAttribute("open", "");
}
addEventListener("hashchange", unfold);
unfold();

// Folded parts would be missing from a printed copy.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});

// `data.scores[score][role][history]` holds each card's chance, each card's worth or null, and the
// chance that the other player is the Werewolf, or null. `data.after[role][history][own card][their
// card]` is the next history, "won" or "lost". No rule of the game is restated here.
function explore(data) {
  const CARDS = ["Shield", "Torch", "Attack"];
  const part = (id) => document.getElementById(id);
  const percent = (chance) => `${(100 * Math.max(0, chance)).toFixed(1)}%`;
  let days = [];
  let laid = null;

  function add(parent, tag, text = "", className = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    if (className) element.className = className;
    return element;
  }

  const role = () => Number(part("role").value);
  const history = () => (days.length ? days.at(-1).after : 0);
  const isOver = () => typeof history() === "string";

  function reveal(theirs) {
    days.push({ own: laid, theirs, after: data.after[role()][history()][laid][theirs] });
    laid = null;
    draw();
    (isOver() ? part("restart") : ownButtons[0]).focus({ preventScroll: true });
  }

  function cardButtons(id, play) {
    return CARDS.map((name, card) => {
      const button = add(part(id), "button", name);
      button.type = "button";
      button.onclick = () => play(card);
      return button;
    });
  }

  const theirButtons = cardButtons("theirs", reveal);
  const ownButtons = cardButtons("own", (card) => {
    laid = card;
    draw();
  });

  function drawAdvice() {
    const numbers = data.scores[part("score").value][role()][history()];
    const after = data.after[role()][history()];
    const body = part("advice").tBodies[0];
    body.replaceChildren();
    after.forEach((_, card) => {
      const row = add(body, "tr");
      add(row, "th", CARDS[card]).scope = "row";
      const mix = add(add(row, "td"), "div", "", "mix");
      add(mix, "span", percent(numbers[card]));
      add(mix, "i").style.setProperty("--share", percent(numbers[card]));
      const worth = numbers[CARDS.length + card];
      add(row, "td", worth === null ? "not given" : percent(worth), "number");
    });
    part("belief").textContent = role()
      ? "You hold the only Werewolf card, so they are a Villager."
      : numbers.at(-1) === null
      ? "They have made a mistake, so their cards give no odds. The advice assumes the Werewolf."
      : `The chance that they are the Werewolf is ${percent(numbers.at(-1))}.`;
    ownButtons.forEach((button, card) => {
      button.hidden = card >= after.length;
      button.setAttribute("aria-pressed", card === laid);
    });
    theirButtons.forEach((button, card) => {
      button.hidden = card >= after[0].length;
      button.disabled = laid === null;
    });
  }

  function draw() {
    part("moment").textContent = isOver()
      ? `You have ${history()} the round, on day ${days.length}.`
      : `Day ${days.length + 1} of ${data.days}, with ` +
        `${data.footprints[history()]} of ${data.needed} footprints turned`;
    const pairs = days.map((day) => `${CARDS[day.own]} against ${CARDS[day.theirs]}`);
    part("past").textContent = days.length
      ? `Your card first: ${pairs.join(", then ")}.`
      : "No card has been played yet.";
    for (const id of ["advice", "belief", "cards"]) part(id).hidden = isOver();
    for (const id of ["back", "restart"]) part(id).disabled = !days.length && laid === null;
    if (!isOver()) drawAdvice();
  }

  function rewind(day) {
    const pressed = document.activeElement;
    days = days.slice(0, day);
    laid = null;
    draw();
    if (pressed.disabled) ownButtons[0].focus({ preventScroll: true });
  }

  for (const score of Object.keys(data.scores)) add(part("score"), "option", score);
  part("score").onchange = draw;
  part("role").onchange = part("restart").onclick = () => rewind(0);
  part("back").onclick = () => rewind(laid === null ? -1 : days.length);
  // On Back, the browser restores the menus after this script has run, and sends no change event.
  addEventListener("pageshow", draw);
  part("explorer").hidden = false;
  draw();
}

const source = document.getElementById("explorer-data");
if (source) explore(JSON.parse(source.textContent));
