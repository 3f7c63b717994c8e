"use strict";

// `lines` holds each line of HTML once, already escaped; `blocks` are lists of lines; steps name blocks.
const game = JSON.parse(document.getElementById("game").textContent);
const { steps } = game;
const last = steps.length - 1;
const find = (id) => document.getElementById(id);
const html = (block) => game.blocks[block].map((line) => game.lines[line]).join("\n");
const index = [...find("index").querySelectorAll("a")];
let now = 0;

const same = {
  step: (one, other) => one === other,
  phase: (one, other) => one.round === other.round && one.phase === other.phase,
  round: (one, other) => one.round === other.round,
};

// Forwards, the first step of the next phase or round. Backwards, the first of this one, then of the one before.
function neighbour(unit, way) {
  let to = now + way;
  if (to < 0 || to > last) return now;
  if (way > 0) while (to < last && same[unit](steps[to], steps[now])) to++;
  else while (to > 0 && same[unit](steps[to - 1], steps[to])) to--;
  return to;
}

function target(command) {
  const [unit, way] = command.split(" ");
  if (unit === "game") return way === "next" ? last : 0;
  return neighbour(unit, way === "next" ? 1 : -1);
}

function show(to) {
  index[now].removeAttribute("aria-current");
  now = to;
  index[now].setAttribute("aria-current", "step");
  const step = steps[now];
  find("sheets").innerHTML = step.sheets.map(html).join("");
  find("story").innerHTML = html(step.story);
  find("story").scrollTop = 0;
  find("told").textContent = "";
  find("when").textContent = step.when;
  find("headline").textContent = index[now].lastElementChild.textContent;
  find("slider").value = now + 1;
  find("slider").setAttribute("aria-valuetext", `${now + 1}: ${step.when}`);
  find("link").textContent = `${now + 1} / ${last + 1}`;
  find("link").href = `#step-${now + 1}`;
  for (const button of document.querySelectorAll("[data-go]")) {
    button.setAttribute("aria-disabled", target(button.dataset.go) === now);
  }
  for (const end of ["x1", "x2"]) find("cursor")?.setAttribute(end, `${game.rounds[step.round] ?? 100}%`);
}

function go(to) {
  show(to);
  try {
    history.replaceState(null, "", `#step-${now + 1}`);
  } catch {
    // Some viewers forbid it. Only the address is left behind.
  }
}

// The step that #step-N, #line-N or #round-N means, or -1.
function linked(hash) {
  const [, unit, digits] = /^#(step|line|round)-(\d+)$/.exec(hash) ?? [];
  const number = Number(digits);
  if (unit === "step") return Math.max(0, Math.min(last, number - 1));
  if (unit === "round") return steps.findIndex((step) => step.round === number);
  if (unit !== "line") return -1;
  if (steps[last].line === number) return last;
  const exact = steps.findIndex((step) => step.line === number);
  return exact >= 0 ? exact : steps.findIndex((step) => step.line > number);
}

function follow(hash) {
  const to = linked(hash);
  if (to < 0) return false;
  go(to);
  find("replay").scrollIntoView();
  return true;
}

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

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-go]");
  const link = event.target.closest("a[href^='#']");
  const title = event.target.closest(".board > g, .loose")?.querySelector("title");
  if (button) go(target(button.dataset.go));
  else if (link && !event.ctrlKey && !event.metaKey && follow(link.getAttribute("href"))) event.preventDefault();
  // A finger can't hover.
  else find("told").textContent = title?.textContent ?? "";
});

find("slider").addEventListener("input", (event) => go(event.target.valueAsNumber - 1));
window.addEventListener("hashchange", () => follow(location.hash));
document.documentElement.classList.add("live");
find("index").open = false;
const opening = linked(location.hash);
show(opening < 0 ? game.opening : opening);
