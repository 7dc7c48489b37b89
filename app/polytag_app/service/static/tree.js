// Draws a dependency tree: an arrow runs from each word's head to the word, and ends at its relation.

import { element } from "./dom.js";
import { drawLabel } from "./labels.js";
import { wordOf } from "./prose.js";

const columnsOf = (index) => `${2 * index + 1} / span 2`;

/** Every arc but the root's. Each is one level above the highest of the shorter ones that it covers. */
function stackArcs(tokens) {
  const arcs = tokens
    .map(({ head }, index) => ({ left: Math.min(head, index), right: Math.max(head, index), index }))
    .filter(({ left, right }) => left < right)
    .sort((a, b) => a.right - a.left - (b.right - b.left));
  const heights = tokens.map(() => 0); // over the gap after each word
  for (const arc of arcs) {
    arc.level = 1 + Math.max(...heights.slice(arc.left, arc.right));
    heights.fill(arc.level, arc.left, arc.right);
  }
  return arcs;
}

function drawArc({ left, right, index, level }) {
  const arc = element("span", `arc ${left === right ? "root" : index === left ? "leftward" : "rightward"}`);
  arc.style.gridRow = `${-2 - level} / -2`;
  arc.style.gridColumn = left === right ? columnsOf(index) : `${2 * left + 2} / ${2 * right + 2}`;
  return arc;
}

export function drawTree({ tokens }, glosses) {
  const arcs = stackArcs(tokens);
  const root = tokens.findIndex(({ head }, index) => head === index);
  const height = 1 + Math.max(0, ...arcs.map(({ level }) => level));
  arcs.push({ left: root, right: root, index: root, level: height });
  const nodes = tokens.map((token, index) => {
    const head = index === root ? "has no head" : `depends on “${wordOf(tokens[token.head])}”`;
    const facts = [glosses.relation?.[token.relation], `“${wordOf(token)}” ${head}`, token.features];
    const node = element("span", "node", drawLabel(token.relation, facts), element("bdi", "", wordOf(token)));
    node.style.gridColumn = columnsOf(index);
    return node;
  });
  const tree = element("div", "tree", ...nodes, ...arcs.map(drawArc));
  tree.style.gridTemplateRows = `repeat(${height}, 0.8rem) auto`;
  return tree;
}
