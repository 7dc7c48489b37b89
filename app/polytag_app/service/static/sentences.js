// Draws a sentence. Text only ever enters the page as text nodes, so markup in it stays text.

const HUES = {
  PERSON: 300, NORP: 330, ORG: 250, GPE: 155, LOC: 155, FAC: 185, DATE: 75, TIME: 75,
  ARG0: 255, ARG1: 155, ARG2: 305, ARG3: 345, ARG4: 200, ARG5: 200,
};
const MODIFIER_HUE = 75;
const OTHER_HUE = 25;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function colour(node, label) {
  const base = label.replace(/^[CR]-/, "");
  node.classList.add("hued");
  node.style.setProperty("--hue", HUES[base] ?? (base.startsWith("ARGM") ? MODIFIER_HUE : OTHER_HUE));
}

function drawWords(sentence, glosses) {
  const words = sentence.tokens.map((token) => {
    const tag = element("span", "tag", token.pos ?? "");
    tag.title = `${glosses.pos?.[token.pos] ?? ""}; lemma: ${token.lemma}`;
    const parts = [element("span", "entity-name"), element("bdi", "text", token.text), tag];
    return element("span", "word", ...parts, element("span", "chunk"));
  });
  const mark = (span, kind, inside, place, layer) => {
    const covered = words.slice(span.token_start, span.token_end);
    covered.forEach((word) => word.classList.add(inside));
    covered[0].classList.add(`${kind}-start`);
    covered.at(-1).classList.add(`${kind}-end`);
    const name = covered[0].querySelector(place);
    name.textContent = span.label;
    name.title = `${glosses[layer]?.[span.label] ?? span.label}; score ${span.score}`;
    return covered;
  };
  for (const chunk of sentence.chunks ?? []) mark(chunk, "chunk", "in-chunk", ".chunk", "chunk");
  for (const entity of sentence.entities ?? []) {
    mark(entity, "entity", "entity", ".entity-name", "ner").forEach((word) => colour(word, entity.label));
  }
  return element("div", "words", ...words);
}

function drawRow(name, spans, glosses) {
  const roles = spans.toSorted((a, b) => a.start - b.start).map((span) => {
    const meaning = span.meaning ?? glosses.srl?.[span.label];
    const caption = [element("b", "", span.label), meaning ? ` ${meaning}` : ""];
    const role = element("li", "role", element("small", "", ...caption), element("bdi", "", span.text));
    role.title = `score ${span.score}`;
    if (span.label === "V") role.classList.add("predicate");
    else colour(role, span.label);
    return role;
  });
  return element("div", "frame", element("span", "roleset", name), element("ul", "roles", ...roles));
}

export function drawSentence(sentence, glosses) {
  const frames = (sentence.frames ?? []).map(({ roleset, predicate, arguments: roles }) =>
    drawRow(roleset ?? predicate.text, [predicate, ...roles], glosses));
  const custom = Object.entries(sentence.custom ?? {})
    .filter(([, spans]) => spans.length)
    .map(([name, spans]) => drawRow(name, spans, {}));
  return element("section", "sentence", drawWords(sentence, glosses), ...frames, ...custom);
}
