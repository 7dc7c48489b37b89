// Draws frames, triples and users' own spans, each as a row of boxes. `read` gives a span's words.

import { element } from "./dom.js";
import { colour, drawLabel } from "./labels.js";

const PARTS = {
  subject: "who or what the statement is about",
  relation: "what is said of the subject",
  object: "who or what completes the relation",
  detail: "more about the statement",
};

function drawBox(name, note, facts, text, role = name) {
  const label = drawLabel(name, facts, [element("b", "", name), note ? ` ${note}` : ""]);
  const box = element("li", "role", label, element("bdi", "", text));
  if (role === "V") box.classList.add("predicate");
  else colour(box, role);
  return box;
}

function drawRow(kind, name, notes, boxes) {
  const title = element("span", "row-name", name, ...notes.map((note) => element("small", "", note)));
  return element("div", `row ${kind}`, title, element("ul", "roles", ...boxes));
}

function drawSpans(spans, read, glosses) {
  return spans.toSorted((a, b) => a.start - b.start).map((span) => {
    const meaning = span.meaning ?? glosses.srl?.[span.label];
    return drawBox(span.label, meaning, [meaning, `score ${span.score}`], read(span));
  });
}

export function drawFrame({ roleset, predicate, arguments: roles }, read, glosses) {
  return drawRow("frame", roleset ?? read(predicate), [], drawSpans([predicate, ...roles], read, glosses));
}

export function drawCustom(name, spans, read) {
  return drawRow("custom", name, [], drawSpans(spans, read, {}));
}

export function drawTriple(triple, read, glosses) {
  const drawPart = (part, span) => {
    const meaning = span.meaning ?? glosses.srl?.[span.label];
    const name = `named “${span.name}”${span.entity ? ` (${span.entity})` : ""}`;
    const facts = [PARTS[part], `${span.label} ${meaning ?? ""}`.trim(), name, `score ${span.score}`];
    return drawBox(part, part === "detail" && meaning, facts, read(span), span.label);
  };
  const boxes = [
    triple.subject && drawPart("subject", triple.subject),
    drawBox("relation", "", [PARTS.relation, triple.roleset], triple.relation, "V"),
    triple.object && drawPart("object", triple.object),
    ...triple.details.map((detail) => drawPart("detail", detail)),
  ];
  const notes = [
    triple.negated && "negated",
    triple.modal && `modal: ${triple.modal}`,
    triple.under && `under ${triple.under}`,
  ];
  return drawRow("triple", `score ${triple.score.toFixed(2)}`, notes.filter(Boolean), boxes.filter(Boolean));
}
