// Puts a screen in the page. The same screen again keeps its scrolling, open sections and keyboard's place.

/** @typedef {{scrolled: number, open: Map<string, boolean>, focused: string, onBoard: boolean}} View */

const SCROLLER = ".page, .middle";

/**
 * @param {Element} app
 * @param {string} html
 * @param {boolean} same whether it is the screen that is there
 * @param {boolean} undisturbed whether its player has done nothing, so that a notice and all that is typed stay
 */
export function display(app, html, same, undisturbed) {
  const view = same ? remember(app) : undefined;
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  const notice = undisturbed && !content.querySelector("[data-notice]") && app.querySelector(":is(.dock, .page) > [data-notice]");
  if (notice) {
    const holder = content.querySelector(".dock, .page");
    const place = [...(notice.parentElement?.children ?? [])].indexOf(notice);
    holder?.insertBefore(notice.cloneNode(true), holder.children[place] ?? null);
  }
  if (same) patch(app, content);
  else app.replaceChildren(content);
  if (!undisturbed)
    for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (app.querySelectorAll("input, textarea")))
      field.value = field.defaultValue;
  restore(app, view && undisturbed ? { ...view, scrolled: 0 } : view);
}

/** Changes only what differs. Laying a whole board out again would be half of a tap's time.
 * @param {Node} old @param {Node} wanted */
function patch(old, wanted) {
  const [present, coming] = [[...old.childNodes], [...wanted.childNodes]];
  for (const extra of present.splice(coming.length)) extra.remove();
  coming.forEach((node, at) => {
    const there = present[at];
    if (!there) old.appendChild(node);
    else if (there.isEqualNode(node)) return;
    else if (there instanceof Element && node instanceof Element && there.tagName === node.tagName) {
      for (const name of there.getAttributeNames()) if (!node.hasAttribute(name)) there.removeAttribute(name);
      for (const { name, value } of node.attributes)
        if (there.getAttribute(name) !== value) there.setAttribute(name, value);
      patch(there, node);
    } else there.replaceWith(node);
  });
}

/** @param {Element} app @returns {View} */
function remember(app) {
  const focused = document.activeElement;
  const key = ["data-tap", "name"].find((name) => focused?.hasAttribute(name));
  return {
    scrolled: app.querySelector(SCROLLER)?.scrollTop ?? 0,
    open: new Map(Array.from(app.querySelectorAll("details"), (one) => [one.id, one.open])),
    focused: key ? `[${key}="${CSS.escape(focused?.getAttribute(key) ?? "")}"]` : "",
    onBoard: Boolean(focused?.matches(".target")),
  };
}

/** @param {Element} app @param {View | undefined} view */
function restore(app, view) {
  for (const one of app.querySelectorAll("details")) one.open = view?.open.get(one.id) ?? one.open;
  const scroller = app.querySelector(SCROLLER);
  // A board that is to be tapped comes back into view.
  if (scroller && view?.scrolled && app.querySelector(".target.lit")) scroller.scrollTop = 0;
  app.querySelector("[data-anchor]")?.scrollIntoView({ block: "nearest" });
  // One stop of the Tab key for the whole board. The arrows go from cell to cell.
  (app.querySelector(".target:is(.picked, .lit)") ?? app.querySelector(".target"))?.setAttribute("tabindex", "0");
  const places = [
    view?.focused && `${view.focused}:not(:disabled)`,
    view?.onBoard && ".target.lit",
    view && "[data-prompt]",
    "h1",
  ];
  const next = places.map((selector) => selector && app.querySelector(selector)).find(Boolean);
  /** @type {HTMLElement | undefined} */ (next)?.focus({ preventScroll: true });
}

/** @param {Element} element */
function centre(element) {
  const box = element.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Goes to the nearest spot of the board that way, and says whether the focus is on the board.
 * @param {Element} from @param {string} way */
export function moveFocus(from, way) {
  if (!from.matches(".target")) return false;
  const [dx, dy] = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] }[way] ?? [0, 0];
  const start = centre(from.firstElementChild ?? from);
  const ranked = Array.from(from.parentElement?.querySelectorAll(".target") ?? [], (spot) => {
    const { x, y } = centre(spot.firstElementChild ?? spot);
    const along = (x - start.x) * dx + (y - start.y) * dy;
    const aside = Math.abs((x - start.x) * dy + (y - start.y) * dx);
    return { spot, along, distance: along + 3 * aside };
  });
  const nearest = ranked.filter(({ along }) => along > 5).sort((one, other) => one.distance - other.distance)[0];
  /** @type {SVGElement | undefined} */ (nearest?.spot)?.focus();
  return true;
}
