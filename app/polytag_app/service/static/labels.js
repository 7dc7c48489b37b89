// Labels: their colours, and their meanings, which show on a tap or when the keyboard reaches them.

import { byId, element } from "./dom.js";

const HUES = new Map(Object.entries({
  PERSON: 300, NORP: 330, ORG: 250, GPE: 155, LOC: 155, FAC: 185, DATE: 75, TIME: 75,
  ARG0: 255, ARG1: 155, ARG2: 305, ARG3: 345, ARG4: 200, ARG5: 200,
}));
const MODIFIER_HUE = 75;
const OTHER_HUE = 25;
const STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

export function colour(node, label) {
  const base = label.replace(/^[CR]-/, "");
  node.classList.add("hued");
  node.style.setProperty("--hue", HUES.get(base) ?? (base.startsWith("ARGM") ? MODIFIER_HUE : OTHER_HUE));
}

/** A label that explains itself with `facts`, of which any may be missing. */
export function drawLabel(name, facts, caption = [name]) {
  const label = element("button", "label", ...caption);
  const known = facts.filter((fact) => fact && fact !== name);
  return Object.assign(label, { type: "button", tabIndex: -1, title: `${name}: ${known.join("; ")}` });
}

function explain({ target }) {
  byId("meaning").textContent = target.closest(".label")?.title ?? "";
}

// Tab stops once in each row of a sentence, and the arrow keys go through the sentence's labels.
function move(event) {
  if (event.key === "Escape") byId("meaning").textContent = "";
  const step = STEPS[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches(".label")) return;
  event.preventDefault();
  const all = event.target.closest(".sentence").querySelectorAll(".label");
  const labels = [...all].filter((label) => label.offsetParent);
  labels[Math.max(0, Math.min(labels.indexOf(event.target) + step, labels.length - 1))].focus();
}

document.addEventListener("focusin", explain);
document.addEventListener("click", explain); // Safari does not focus a button that is tapped
document.addEventListener("keydown", move);
