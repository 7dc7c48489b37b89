// Sends the text as it is typed, and shows the reply.

import { drawSentence } from "./sentences.js";

const EXAMPLES = {
  News: "Siemens sold its Lisbon factory to Ana Ferreira on Tuesday because profits had fallen.",
  Email: "Hi Priya,\n\nCould you send the signed lease to Daniel before Friday? He wants to move in next month.",
  Contract: "The tenant shall repair any damage within thirty days after the landlord gives written notice.",
  Chat: "lol we missed the train so tom drove us to boston",
  Science: "The enzyme breaks down starch in the mouth, and stomach acid later destroys it.",
};
const SENTENCES_AT_ONCE = 40;
const TYPING_PAUSE = 120; // milliseconds

const byId = (id) => document.getElementById(id);
let info = null;
let reply = null;
let latest = null;
let timer = null;

async function call(path, options) {
  const key = byId("key").value.trim();
  const response = await fetch(path, { ...options, headers: key ? { Authorization: `Bearer ${key}` } : {} });
  if (response.status === 401) byId("key-form").hidden = false;
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401) throw new Error(key ? "That key is wrong." : "Enter the key to go on.");
  throw new Error(problem.detail ?? `The service answered ${response.status}.`);
}

function requestBody() {
  const tasks = info?.tasks.filter((task) => task !== "fluency") ?? [];
  const hasCustom = tasks.some((task) => !["pos", "chunk", "ner", "srl"].includes(task));
  return JSON.stringify({ text: byId("text").value, ...(hasCustom && { tasks }) });
}

async function annotate() {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  try {
    info ??= await call("info", { signal });
    const start = performance.now();
    reply = await call("annotate", { method: "POST", body: requestBody(), signal });
    const tokens = sentences().reduce((sum, sentence) => sum + sentence.tokens.length, 0);
    const time = Math.round(performance.now() - start);
    show(tokens ? `${tokens.toLocaleString("en")} tokens in ${time} ms by ${reply.model}` : "");
  } catch (error) {
    if (signal.aborted) return;
    reply = null;
    show(error instanceof TypeError ? "The service cannot be reached." : error.message);
  }
}

function sentences() {
  return reply?.documents[0].sentences ?? [];
}

function show(message) {
  byId("status").textContent = message;
  byId("status").classList.toggle("fault", !reply);
  byId("sentences").replaceChildren();
  showMore();
  showJson();
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const key = byId("key-form").hidden ? "" : ' -H "Authorization: Bearer $POLYTAG_API_KEY"';
  byId("curl").textContent = `curl ${quote(new URL("annotate", location).href)}${key} -d ${quote(requestBody())}`;
  byId("copy").textContent = "Copy";
}

function showMore() {
  const shown = byId("sentences").childElementCount;
  const next = sentences().slice(shown, shown + SENTENCES_AT_ONCE);
  byId("sentences").append(...next.map((sentence) => drawSentence(sentence, info.labels)));
  const left = sentences().length - shown - next.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

function showJson() {
  byId("json").textContent = reply && byId("json-panel").open ? JSON.stringify(reply, null, 2) : "";
}

async function copyCommand() {
  getSelection().selectAllChildren(byId("curl"));
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Selected"; // browsers withhold the clipboard from plain HTTP
  }
}

for (const [name, text] of Object.entries(EXAMPLES)) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
  button.addEventListener("click", () => {
    byId("text").value = text;
    annotate();
  });
  byId("examples").append(button);
}
byId("text").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(annotate, TYPING_PAUSE);
});
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  annotate();
});
byId("more").addEventListener("click", showMore);
byId("json-panel").addEventListener("toggle", showJson);
byId("copy").addEventListener("click", copyCommand);
byId("text").value ||= EXAMPLES.News;
annotate();
