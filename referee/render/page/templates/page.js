"use strict";

/**
 * @typedef {object} Step
 * @property {number} round
 * @property {string} phase
 * @property {number | null} line
 * @property {string} when
 * @property {string} sentence
 * @property {Record<string, string>} pinnedSentences The sentence for a reader who has pinned a seat, where it differs.
 * @property {number | null} seat The player concerned.
 * @property {number[]} panels
 * @property {number} caption
 */

/**
 * @typedef {object} Game
 * @property {Step[]} steps
 * @property {string[]} lines Each line of HTML once, already escaped.
 * @property {number[][]} blocks Lists of lines. A step's panels and caption are blocks.
 * @property {Record<number, number>} rounds Where each round is on the chart.
 * @property {number} opening The index of the step to show first.
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @type {Game} */
const game = JSON.parse(byId("game").textContent);
const { steps } = game;
const last = steps.length - 1;
const indexLinks = all("#index a");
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
 * The index of the step that a button or key leads to.
 * Forwards, that is the first of the next phase or round. Backwards, the first of this one, then of the one before.
 * @param {string} command
 */
function stepOfCommand(command) {
  const [unit, way] = command.split(" ");
  if (unit === "game") return way === "next" ? last : 0;
  if (way !== "next") return steps.findIndex((step) => same[unit](step, steps[Math.max(now - 1, 0)]));
  const next = steps.findIndex((step, at) => at > now && !same[unit](step, steps[now]));
  return next < 0 ? last : next;
}

/**
 * The index of the step that #step-N, #line-N or #round-N means, or -1.
 * @param {string} hash
 */
function stepOfLink(hash) {
  const [, unit, digits] = /^#(step|line|round)-(\d+)$/.exec(hash) ?? [];
  const number = Number(digits);
  if (unit === "round") return steps.findIndex((step) => step.round === number);
  if (unit === "step") return Math.min(Math.max(number - 1, 0), last);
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
  const number = now + 1;
  byId("mats").innerHTML = step.panels.map(html).join("");
  byId("story").innerHTML = html(step.caption);
  byId("told").textContent = "";
  byId("when").textContent = step.when;
  byId("headline").textContent = step.pinnedSentences[pinned ?? ""] ?? step.sentence;
  slider.valueAsNumber = number;
  slider.setAttribute("aria-valuetext", `${number}: ${step.when}`);
  byId("link").textContent = `${number} / ${steps.length}`;
  byId("link").setAttribute("href", `#step-${number}`);
  all("#index [aria-current]")[0]?.removeAttribute("aria-current");
  indexLinks[now].setAttribute("aria-current", "step");
  for (const button of all("[data-go]")) {
    button.setAttribute("aria-disabled", String(stepOfCommand(button.dataset.go ?? "") === now));
  }
  for (const end of ["x1", "x2"]) all("#cursor")[0]?.setAttribute(end, `${game.rounds[step.round] ?? 100}%`);
  markPlayers(step);
  byId("story").scrollTop = 0;
}

/**
 * Marks the pinned player and the player concerned, whom the style sheet puts first.
 * @param {Step} step
 */
function markPlayers(step) {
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
function scrollToPanel() {
  const wanted = [".shared.drawn", ".foul", ".pinned", ".concerned"];
  wanted.flatMap((kind) => all(`.mat${kind}`))[0]?.scrollIntoView({ block: "nearest" });
}

/** @param {number} to */
function showAndScroll(to) {
  show(to);
  byId("replay").scrollIntoView();
  scrollToPanel();
}

/**
 * Shows a step, and puts it in the address. Only a jump by a link is added to the browser's history.
 * After one, the keyboard goes on from the caption.
 * @param {number} to
 * @param {"pushState" | "replaceState"} how
 */
function go(to, how = "replaceState") {
  showAndScroll(to);
  if (!byId("replay").contains(document.activeElement)) all(".tale")[0].focus({ preventScroll: true });
  try {
    history[how](null, "", `#step-${now + 1}`);
  } catch {
    // Some viewers forbid it. Only the address is left behind.
  }
}

/** Shows the page as it opens when its address names no step. */
function showOpening() {
  show(game.opening);
  scrollTo(0, 0);
  if (game.opening) scrollToPanel();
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
  go(stepOfCommand(command));
});

/** @param {HTMLElement} button */
function togglePin(button) {
  pinned = button.dataset.seat === pinned ? undefined : button.dataset.seat;
  showAndScroll(now);
  if (pinned) byId("told").textContent = button.dataset.says ?? "";
}

document.addEventListener("click", (event) => {
  const clicked = /** @type {Element} */ (event.target);
  const button = clicked.closest("button");
  const to = stepOfLink(clicked.closest("a")?.hash ?? "");
  if (button?.dataset.go) {
    go(stepOfCommand(button.dataset.go));
  } else if (button) {
    togglePin(button);
  } else if (to >= 0 && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    go(to, to === now ? "replaceState" : "pushState");
  } else {
    // A finger can't hover.
    const drawn = clicked.closest(".board > g, .loose")?.querySelector("title")?.textContent;
    byId("told").textContent = drawn ?? clicked.closest(".card")?.getAttribute("title") ?? "";
  }
});

slider.addEventListener("input", () => go(slider.valueAsNumber - 1));

window.addEventListener("hashchange", () => {
  const to = stepOfLink(location.hash);
  if (to >= 0) go(to);
  else if (!location.hash) showOpening();
});

// The step decides what is in view, also after Back.
history.scrollRestoration = "manual";
document.documentElement.classList.add("live");
byId("index").removeAttribute("open");
if (stepOfLink(location.hash) < 0) showOpening();
else showAndScroll(stepOfLink(location.hash));
