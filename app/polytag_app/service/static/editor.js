// The text and its markup. What the user typed outlives an example and a reload, in this tab only.

import { byId, element } from "./dom.js";

const EXAMPLES = {
  News: { text: "Siemens sold its Lisbon factory to Ana Ferreira on Tuesday because profits had fallen." },
  Email: { text: "Hi Priya,\n\nCould you send the signed lease to Daniel before Friday? He wants to move in next month." },
  Contract: { text: "The Tenant shall not:\n(a) sublet the flat; or\n(b) keep pets." },
  Chat: { text: "lol we missed the train so tom drove us to boston" },
  Science: { text: "The enzyme breaks down starch in the mouth, and stomach acid later destroys it." },
  Notes: { text: "# Minutes\n\n- **Maria** approved the [new budget](budget.md)\n- Tom will hire two engineers", markup: "markdown" },
};
const STORAGE_KEY = "polytag";

const box = byId("text");
let setAside = []; // the user's drafts that examples have replaced, the latest last

export const draft = () => ({ text: box.value, markup: byId("markup").value });
const isExample = () => Object.values(EXAMPLES).some(({ text }) => text === box.value);
const ownDraft = () => (box.value.trim() && !isExample() ? [draft()] : []);

function put({ text, markup = "none" }) {
  box.value = text;
  byId("markup").value = markup;
  if (isExample()) box.setSelectionRange(0, text.length); // so that typing replaces it
}

function save() {
  byId("back").hidden = !setAside.length;
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ draft: draft(), setAside }));
  } catch {
    // Storage may be full or turned off. Only a reload needs it.
  }
}

function load() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  } catch {
    return null;
  }
}

export function startEditor(onChange) {
  const changed = () => {
    save();
    onChange();
  };
  for (const [name, example] of Object.entries(EXAMPLES)) {
    const button = element("button", "", name);
    button.addEventListener("click", () => {
      setAside.push(...ownDraft());
      put(example);
      changed();
    });
    byId("examples").append(button);
  }
  byId("back").addEventListener("click", () => {
    setAside.unshift(...ownDraft());
    put(setAside.pop());
    box.focus();
    changed();
  });
  box.addEventListener("input", changed);
  byId("markup").addEventListener("change", changed);

  const saved = load();
  setAside = saved?.setAside ?? [];
  if (!box.value || isExample()) put(saved?.draft ?? EXAMPLES.News);
  save();
}
