// The server draws every page. This keeps half-filled forms, sends them without leaving the page,
// and brings in whatever has changed: a region is replaced when its `data-live` differs.
"use strict";

const RETRY_MS = 2000;
const DOUBLE_TAP_MS = 450;
const OFFLINE = "The laptop does not answer. Nothing is lost: try again once it is back.";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A browser may forbid storage. Only drafts and the hiding of secrets depend on it.
function kept(storage, key, value) {
  try {
    if (value === undefined) return JSON.parse(window[storage].getItem(key));
    if (value === null) window[storage].removeItem(key);
    else window[storage].setItem(key, JSON.stringify(value));
  } catch {}
  return null;
}

// The second tap of a double tap must not land on whatever the first one brought up.
function settle() {
  const left = (kept("sessionStorage", "tapped") ?? 0) + DOUBLE_TAP_MS - Date.now();
  root.classList.toggle("settling", left > 0 && left <= DOUBLE_TAP_MS);
  if (left > 0) setTimeout(settle, left);
}

function tapped() {
  kept("sessionStorage", "tapped", Date.now());
}

function say(message, secret = false) {
  const line = (text, className) =>
    Object.assign(document.createElement("p"), { textContent: text, className });
  const lines = secret
    ? [line(message, "secret"), line("That was refused. Show your secrets to see why.", "cover")]
    : [line(message, "")];
  document.getElementById("toast").replaceChildren(...(message ? lines : []));
}

// Drafts

const fields = (form) => all("input:not([type=hidden]), select", form);
const option = (form, at, pick) => form.querySelector(`[name=pick${at}][value="${pick}"]`);
const isTicked = (field) => field.type === "radio" || field.type === "checkbox";

function changed(form) {
  const draft = fields(form).map((field) => (isTicked(field) ? field.checked : field.value));
  kept("sessionStorage", form.dataset.draft, draft);
  arrange(form);
}

function restore(form) {
  const draft = kept("sessionStorage", form.dataset.draft);
  if (draft?.length === fields(form).length) {
    fields(form).forEach((field, at) => (field[isTicked(field) ? "checked" : "value"] = draft[at]));
    form.closest("details")?.setAttribute("open", "");
  }
  arrange(form);
}

function arrange(form) {
  form.classList.toggle("advised", kept("sessionStorage", "advised") === form.dataset.draft);
  for (const choice of all("[data-needs]", form)) {
    choice.hidden = !option(form, ...JSON.parse(choice.dataset.needs)).checked;
  }
  for (const total of all("[data-players]", form)) {
    const own = all("[data-own]", form).filter((card) => card.querySelector("input").value.trim());
    const counts = [...all("[data-cards]", form), ...own]
      .flatMap((group) => all("[type=number], [type=checkbox]:checked", group));
    total.textContent = `for ${counts.reduce((sum, one) => sum + Number(one.value), 0)} players`;
  }
}

// Talking to the server

let turn = 0; // An answer counts only if no later request has been sent.
let busy = false;
let timer;

async function request(url, options) {
  const response = await fetch(url, options);
  const text = await response.text();
  const page = new DOMParser().parseFromString(text, "text/html");
  const refusal = response.ok ? "" : page.getElementById("refusal")?.textContent ?? text;
  return { page, refusal, status: response.status, url: response.url };
}

function show(page) {
  for (const fresh of all("[data-live]", page)) {
    const shown = document.getElementById(fresh.id);
    if (!shown || shown === fresh || shown.dataset.live === fresh.dataset.live) continue;
    shown.replaceWith(fresh);
    all("[data-draft]", fresh).forEach(restore);
    if (fresh.id === "page") {
      scrollTo(0, 0);
      fresh.querySelector("h1").focus({ preventScroll: true });
    }
  }
  poll();
}

function poll() {
  clearTimeout(timer);
  const pending = document.querySelector("[data-pending]");
  if (pending) timer = setTimeout(refresh, Number(pending.dataset.pending));
}

async function refresh() {
  if (busy || document.hidden) return;
  const mine = ++turn;
  try {
    const { page, refusal } = await request(location.href);
    if (mine !== turn) return;
    if (refusal || document.getElementById("toast").textContent === OFFLINE) say(refusal);
    if (!refusal) show(page);
  } catch {
    if (mine !== turn) return;
    say(OFFLINE);
    clearTimeout(timer);
    timer = setTimeout(refresh, RETRY_MS);
  }
}

async function send(form, submitter) {
  const body = new URLSearchParams(new FormData(form));
  if (submitter?.name) body.append(submitter.name, submitter.value);
  const secret = Boolean(document.querySelector("[data-hide]"));
  turn++;
  root.classList.toggle("busy", (busy = true));
  let [stale, leaving] = [false, false];
  try {
    const { page, refusal, status, url } = await request(form.action, { method: "POST", body });
    say(refusal, secret && status === 422);
    stale = status === 409;
    if (refusal) return;
    if (form.dataset.draft) kept("sessionStorage", form.dataset.draft, null);
    const live = page.getElementById("page").dataset.live;
    leaving = !live || new URL(url).pathname !== location.pathname;
    if (leaving) return location.assign(url);
    history.replaceState(null, "", url);
    show(page);
  } catch {
    say(OFFLINE);
  } finally {
    root.classList.toggle("busy", (busy = leaving));
    settle();
    if (stale) refresh();
    else poll();
  }
}

// Controls

const taps = {
  "[data-hide]"() {
    // Showing takes a tap of its own, so a hasty double tap leaves the secrets hidden.
    kept("localStorage", "hidden", root.classList.toggle("hidden"));
    tapped();
    settle();
  },
  "[data-step]"(button) {
    const input = button.parentElement.querySelector("input");
    input.stepUp(Number(button.dataset.step));
    changed(input.form);
  },
  "[data-fill]"(button) {
    const [ask, picks] = JSON.parse(button.dataset.fill);
    const form = document.getElementById(`ask${ask}`);
    picks.forEach((pick, at) => {
      if (pick !== null) option(form, at, pick).checked = true;
    });
    form.closest("details")?.setAttribute("open", "");
    kept("sessionStorage", "advised", form.dataset.draft);
    changed(form);
    form.scrollIntoView({ block: "center" });
    form.querySelector(".primary").focus({ preventScroll: true });
    tapped();
    settle();
  },
  "[data-in-place]"(link, event) {
    event.preventDefault();
    history.replaceState(null, "", link.href);
    scrollTo(0, 0);
    root.classList.add("busy");
    refresh().finally(() => root.classList.toggle("busy", busy));
  },
  "a:not([data-in-place], [download])": tapped,
  "[data-print]": () => print(),
  "#toast": () => say(""),
};

document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(taps)) {
    const control = event.target.closest(selector);
    if (control) act(control, event);
  }
});

document.addEventListener("input", ({ target }) => {
  if (root.classList.contains("hidden")) kept("sessionStorage", "advised", null);
  if (target.form?.dataset.draft) changed(target.form);
  say("");
});

document.addEventListener("keydown", (event) => {
  // In a list of names, Enter goes on to the next, where it would start the game.
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".seat > input")) return;
  const names = all(".seat > input");
  event.preventDefault();
  (names[names.indexOf(event.target) + 1] ?? document.querySelector("[name=card]")).focus();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (busy) return;
  tapped();
  send(event.target, event.submitter);
});

document.addEventListener("DOMContentLoaded", () => {
  if (new URLSearchParams(location.search).has("token")) {
    history.replaceState(null, "", location.pathname);
  }
  all("[data-draft]").forEach(restore);
  poll();
});

// A page that wakes up, or that Back brings out of the browser's memory, may be out of date.
document.addEventListener("visibilitychange", refresh);
addEventListener("online", refresh);
addEventListener("pageshow", (event) => event.persisted && location.reload());

const hideAsKept = () => root.classList.toggle("hidden", kept("localStorage", "hidden") === true);
addEventListener("storage", hideAsKept);
hideAsKept();
settle();
