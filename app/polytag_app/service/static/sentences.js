// Shows a reply's sentences, a card each. A long text is shown a part at a time.

import { byId, count, element } from "./dom.js";
import { readerOf } from "./prose.js";
import { drawCustom, drawFrame, drawTriple } from "./rows.js";
import { drawTree } from "./tree.js";
import { drawWords, labelWrappedSpans } from "./words.js";

const SENTENCES_AT_ONCE = 40;

const list = byId("sentences");
const drawnFrom = new WeakMap(); // each card's sentence, as JSON
let sentences = [];
let glosses = {};
let limit = SENTENCES_AT_ONCE;
let width = innerWidth;

function section(title, explanation, rows) {
  if (!rows.length) return [];
  rows.forEach((row) => row.querySelector(".label")?.setAttribute("tabindex", 0));
  return [element("h2", "", element("b", "", title), ` ${explanation}`), ...rows];
}

function drawSentence(sentence) {
  const read = readerOf(sentence);
  const tree = sentence.tokens[0].relation ? [drawTree(sentence, glosses)] : [];
  const frames = (sentence.frames ?? []).map((frame) => drawFrame(frame, read, glosses));
  const triples = (sentence.triples ?? []).map((triple) => drawTriple(triple, read, glosses));
  const custom = Object.entries(sentence.custom ?? {})
    .filter(([, spans]) => spans.length)
    .map(([name, spans]) => drawCustom(name, spans, read));
  return element(
    "section",
    "sentence",
    ...section("Words", "with entities above; part-of-speech tags, then chunks, below", [drawWords(sentence, glosses)]),
    ...section("Tree", "with an arrow from each word's head to the word", tree),
    ...section("Frames", "with each predicate's sense and its arguments", frames),
    ...section("Triples", "with one statement in each row", triples),
    ...section("Your own tasks", "with the spans that each found", custom),
  );
}

// Cards that have not changed are left in place, so that an edit does not disturb the view.
function draw() {
  const [shown, cards, fresh] = [sentences.slice(0, limit), [...list.children], []];
  shown.forEach((sentence, index) => {
    const json = JSON.stringify(sentence);
    if (drawnFrom.get(cards[index]) === json) return;
    const card = drawSentence(sentence);
    drawnFrom.set(card, json);
    fresh.push(card);
    if (cards[index]) cards[index].replaceWith(card);
    else list.append(card);
  });
  cards.slice(shown.length).forEach((card) => card.remove());
  labelWrappedSpans(fresh);
  const left = sentences.length - shown.length;
  byId("rest").hidden = !left;
  byId("more").textContent = `Show more (${count(left, "sentence")} hidden)`;
}

function raiseLimit(step) {
  const next = list.childElementCount;
  limit += step;
  draw();
  list.children[next].querySelector(".label")?.focus({ preventScroll: true }); // the button may be gone
}

export function showSentences(newSentences, newGlosses) {
  [sentences, glosses] = [newSentences, newGlosses];
  draw();
}

byId("more").addEventListener("click", () => raiseLimit(SENTENCES_AT_ONCE));
byId("all").addEventListener("click", () => raiseLimit(sentences.length));
addEventListener("resize", () => {
  if (width !== innerWidth) labelWrappedSpans([...list.children]); // phones change height as they scroll
  width = innerWidth;
});
