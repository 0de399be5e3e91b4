// Finds where a person would point, from the DOM alone. A place has any of these:
//
//   text    the whole text of the element
//   css     a selector that it matches
//   beside  a text on the same line, such as the name of its row
//   nth     which of several it is, where -1 is the last
//   x       how far across the element the point is, from 0 to 1
import { frame } from "./account.js";

const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
const ownTexts = (element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);

function pointOn(element, place) {
  let box = element.getBoundingClientRect();
  const words = !place.css && ownTexts(element).find((node) => textOf(node) === place.text);
  if (words) {
    const range = new Range();
    range.selectNode(words);
    box = range.getBoundingClientRect();
  }
  if (!box.width || !box.height) return null;
  const point = [box.left + box.width * (place.x ?? 0.5), box.top + box.height / 2].map(Math.round);
  // A label may lie under its own, transparent input.
  let taker = element.closest("label") ?? element;
  while (taker.parentElement && getComputedStyle(taker).pointerEvents === "none") taker = taker.parentElement;
  const isReached = taker.contains(document.elementFromPoint(...point));
  return isReached && element.checkVisibility({ visibilityProperty: true }) ? point : null;
}

function candidates(control, place) {
  const { text, css, beside } = place;
  const hasText = (it) => textOf(it) === text || (!css && ownTexts(it).some((node) => textOf(node) === text));
  // What a control opens is often put at the end of the body, outside of any control.
  const isOurs = (it) => (it.closest("[data-control]")?.dataset.control ?? control) === control;
  let elements = [...document.body.querySelectorAll(css ?? "*")].filter(isOurs);
  if (text != null) elements = elements.filter(hasText);
  if (!css) elements = elements.filter((it) => !elements.some((other) => other !== it && it.contains(other)));
  const found = elements.map((element) => ({ element, point: pointOn(element, place) })).filter((it) => it.point);
  if (!beside) return found;
  const lines = candidates(control, { text: beside });
  return found.filter((it) => lines.some((line) => Math.abs(line.point[1] - it.point[1]) < 12));
}

const isMoving = (element) =>
  document.getAnimations().some((it) => it.playState === "running" && it.effect.target?.contains(element));

/** The point of the one element that fits, once it has come to rest, or null. */
export async function find(control, place, timeoutMs) {
  const deadline = performance.now() + timeoutMs;
  let last, found;
  for (let looks = 0; looks < 2 || performance.now() < deadline; looks++) {
    found = candidates(control, place);
    const one = place.nth == null ? found.length === 1 && found[0] : found.at(place.nth);
    if (one && String(one.point) === last && !isMoving(one.element)) return one.point;
    last = String(one?.point);
    await frame();
  }
  if (found.length > 1) throw new Error(`${found.length} elements fit ${JSON.stringify(place)}`);
  return null;
}
