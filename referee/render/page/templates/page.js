"use strict";

/**
 * @typedef {object} Step
 * @property {string} link What follows "#step-" in its address.
 * @property {boolean} skipped Only a link leads to it.
 * @property {number} round
 * @property {string} phase
 * @property {number | null} line
 * @property {string} when
 * @property {string} sentence
 * @property {Record<string, string>} own The sentence for a reader who has pinned a seat, where it differs.
 * @property {number | null} seat The player concerned.
 * @property {number[]} mats
 * @property {number} story
 */

/**
 * @typedef {object} Game
 * @property {Step[]} steps
 * @property {string[]} lines Each line of HTML once, already escaped.
 * @property {number[][]} blocks Lists of lines. A step's mats and story are blocks.
 * @property {Record<number, number>} rounds Where each round is on the chart.
 * @property {number} opening
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @type {Game} */
const game = JSON.parse(byId("game").textContent);
const { steps } = game;
const last = steps.length - 1;
// The steps that keys, buttons and the slider go through.
const stops = [...steps.keys()].filter((at) => !steps[at].skipped);
const index = all("#index a");
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
let now = 0;
/** @type {string | undefined} */
let pinned;

// ---- Which step

/** @type {Record<string, (one: Step, other: Step) => boolean>} */
const same = {
  step: (one, other) => one === other,
  phase: (one, other) => one.round === other.round && one.phase === other.phase,
  round: (one, other) => one.round === other.round,
};

/**
 * Forwards, the first step of the next phase or round. Backwards, the first of this one, then of the one before.
 * @param {string} command
 */
function target(command) {
  const [unit, way] = command.split(" ");
  if (unit === "game") return way === "next" ? last : 0;
  if (way === "next") return stops.find((at) => at > now && !same[unit](steps[at], steps[now])) ?? last;
  const before = stops.filter((at) => at < now).pop() ?? 0;
  return stops.find((at) => same[unit](steps[at], steps[before])) ?? 0;
}

/**
 * The step that #step-N, #line-N or #round-N means, or -1.
 * @param {string} hash
 */
function linked(hash) {
  const [, unit, digits, extra] = /^#(step|line|round)-(\d+)(\.\d+)?$/.exec(hash) ?? [];
  const number = Number(digits);
  if (unit === "round") return stops.find((at) => steps[at].round === number) ?? -1;
  if (unit === "step") {
    const exact = steps.findIndex((step) => step.link === `${number}${extra ?? ""}`);
    return exact >= 0 ? exact : number ? last : 0;
  }
  if (unit !== "line") return -1;
  if (steps[last].line === number) return last;
  const exact = steps.findIndex((step) => step.line === number);
  return exact >= 0 ? exact : steps.findIndex((step) => (step.line ?? 0) > number);
}

// ---- Showing it

/** @param {number} block */
const html = (block) => game.blocks[block].map((line) => game.lines[line]).join("\n");

/** @param {number} to */
function show(to) {
  now = to;
  const step = steps[now];
  const place = stops.filter((at) => at <= now).length;
  byId("mats").innerHTML = step.mats.map(html).join("");
  byId("story").innerHTML = html(step.story);
  byId("told").textContent = "";
  byId("when").textContent = step.when;
  byId("headline").textContent = step.own[pinned ?? ""] ?? step.sentence;
  slider.valueAsNumber = place;
  slider.setAttribute("aria-valuetext", `${place}: ${step.when}`);
  byId("link").textContent = `${place} / ${stops.length}`;
  byId("link").setAttribute("href", `#step-${step.link}`);
  all("#index [aria-current]")[0]?.removeAttribute("aria-current");
  index[place - 1].setAttribute("aria-current", "step");
  for (const button of all("[data-go]")) {
    button.setAttribute("aria-disabled", String(target(button.dataset.go ?? "") === now));
  }
  for (const end of ["x1", "x2"]) all("#cursor")[0]?.setAttribute(end, `${game.rounds[step.round] ?? 100}%`);
  showPlayers(step);
  byId("story").scrollTop = 0;
}

/**
 * The style sheet puts the pinned player and the player concerned first.
 * @param {Step} step
 */
function showPlayers(step) {
  for (const part of all("[data-seat]")) {
    part.classList.toggle("pinned", part.dataset.seat === pinned);
    part.classList.toggle("concerned", part.dataset.seat === String(step.seat));
  }
  for (const button of all("#pins button")) {
    const [score] = all(`.mat[data-seat="${button.dataset.seat}"] .score`);
    button.setAttribute("aria-pressed", String(button.dataset.seat === pinned));
    button.querySelector("output")?.replaceChildren(score.textContent);
  }
}

/** Scrolls no further than it takes to see the part of the table that matters most. */
function reveal() {
  const wanted = [".shared.drawn", ".foul", ".pinned", ".concerned"];
  wanted.flatMap((kind) => all(`.mat${kind}`))[0]?.scrollIntoView({ block: "nearest" });
}

/** @param {number} to */
function arrive(to) {
  show(to);
  byId("replay").scrollIntoView();
  reveal();
}

/**
 * A jump is a place to come Back to, and a step is not. After a jump, the keyboard goes on from the story.
 * @param {number} to
 * @param {"pushState" | "replaceState"} how
 */
function go(to, how = "replaceState") {
  arrive(to);
  if (!byId("replay").contains(document.activeElement)) all(".tale")[0].focus({ preventScroll: true });
  try {
    history[how](null, "", `#step-${steps[now].link}`);
  } catch {
    // Some viewers forbid it. Only the address is left behind.
  }
}

/** As the page is with no link to follow. */
function begin() {
  show(game.opening);
  scrollTo(0, 0);
  if (game.opening) reveal();
}

// ---- What the reader does

/** @type {Record<string, string>} */
const keys = {
  ArrowLeft: "step back",
  ArrowRight: "step next",
  "Shift ArrowLeft": "phase back",
  "Shift ArrowRight": "phase next",
  "[": "round back",
  "]": "round next",
  Home: "game back",
  End: "game next",
};

document.addEventListener("keydown", (event) => {
  // Some keyboards type brackets with AltGr or Option.
  if (event.metaKey || ((event.ctrlKey || event.altKey) && event.key.length > 1)) return;
  const command = (event.shiftKey && keys[`Shift ${event.key}`]) || keys[event.key];
  if (!command) return;
  event.preventDefault();
  go(target(command));
});

/** @param {HTMLElement} button */
function pin(button) {
  pinned = button.dataset.seat === pinned ? undefined : button.dataset.seat;
  arrive(now);
  if (pinned) byId("told").textContent = button.dataset.says ?? "";
}

document.addEventListener("click", (event) => {
  const clicked = /** @type {Element} */ (event.target);
  const button = clicked.closest("button");
  const to = linked(clicked.closest("a")?.hash ?? "");
  if (button?.dataset.go) {
    go(target(button.dataset.go));
  } else if (button) {
    pin(button);
  } else if (to >= 0 && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    go(to, to === now ? "replaceState" : "pushState");
  } else {
    // A finger can't hover.
    const drawn = clicked.closest(".board > g, .loose")?.querySelector("title")?.textContent;
    byId("told").textContent = drawn ?? clicked.closest(".card")?.getAttribute("title") ?? "";
  }
});

slider.addEventListener("input", () => go(stops[slider.valueAsNumber - 1]));

window.addEventListener("hashchange", () => {
  const to = linked(location.hash);
  if (to >= 0) go(to);
  else if (!location.hash) begin();
});

// The step decides what is in view, also after Back.
history.scrollRestoration = "manual";
document.documentElement.classList.add("live");
byId("index").removeAttribute("open");
if (linked(location.hash) < 0) begin();
else arrive(linked(location.hash));
