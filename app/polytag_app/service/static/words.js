// Draws a sentence's words, with their tags, chunks and entities.

import { element } from "./dom.js";
import { colour, drawLabel } from "./labels.js";
import { wordOf } from "./prose.js";

function drawWord(token, glosses) {
  const tags = Object.entries(token.custom ?? {}).map(([layer, tag]) => drawLabel(tag, [`from ${layer}`]));
  if (token.pos) {
    const tag = drawLabel(token.pos, [glosses.pos?.[token.pos], `lemma ${token.lemma}`]);
    tag.classList.add("tag");
    tags.unshift(tag);
  }
  const parts = [element("bdi", "text", wordOf(token)), element("span", "tags", ...tags)];
  return element("span", "word", element("span", "entity-name"), ...parts, element("span", "chunk"));
}

export function drawWords(sentence, glosses) {
  const words = sentence.tokens.map((token) => drawWord(token, glosses));
  const mark = (span, kind, inside, place, layer) => {
    const covered = words.slice(span.token_start, span.token_end);
    covered.forEach((word, index) => {
      const label = drawLabel(span.label, [glosses[layer]?.[span.label], `score ${span.score}`]);
      label.classList.toggle("continued", index > 0);
      word.classList.add(inside);
      word.querySelector(place).append(label);
    });
    covered[0].classList.add(`${kind}-start`);
    covered.at(-1).classList.add(`${kind}-end`);
    return covered;
  };
  for (const chunk of sentence.chunks ?? []) mark(chunk, "chunk", "in-chunk", ".chunk", "chunk");
  for (const entity of sentence.entities ?? []) {
    mark(entity, "entity", "entity", ".entity-name", "ner").forEach((word) => colour(word, entity.label));
  }
  return element("div", "words", ...words);
}

function beginsLine(label) {
  const word = label.closest(".word");
  return word.offsetTop > word.previousSibling.offsetTop;
}

/** Repeats a span's label where it runs on to a new line. */
export function labelWrappedSpans(cards) {
  const hidden = cards.map((card) => [...card.querySelectorAll(".continued")]);
  hidden.flat().forEach((label) => label.classList.remove("wrapped"));
  // A label can move the words after it, so each round shows one in every card, and measures again.
  const isDue = (label) => !label.classList.contains("wrapped") && beginsLine(label);
  let due;
  do {
    due = hidden.flatMap((labels) => labels.find(isDue) ?? []);
    due.forEach((label) => label.classList.add("wrapped"));
  } while (due.length);
}
