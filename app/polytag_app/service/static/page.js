// Sends the text as it is typed, and shows the reply. Through an outage it keeps trying.

import { showCommand } from "./command.js";
import { byId, count } from "./dom.js";
import { draft, startEditor } from "./editor.js";
import { showSentences } from "./sentences.js";
import { call } from "./service.js";

const DEFAULT_TASKS = ["pos", "chunk", "ner", "srl"];
const OPTIONAL_TASKS = ["parse", "triples"]; // each has a checkbox with that id
const TYPING_PAUSE = 120; // milliseconds
const FIRST_RETRY = 1000;
const SLOWEST_RETRY = 8000;

let info = null;
let reply = null;
let latest = null;
let timer = null;

// A user's own head may have the name of an optional task. Only then does /info list its labels.
const isOptional = (task) => OPTIONAL_TASKS.includes(task) && info.tasks.includes(task) && !info.labels[task];
const isWanted = (task) => (isOptional(task) ? byId(task).checked : task !== "fluency");

function requestBody() {
  const { text, markup } = draft();
  const tasks = info?.tasks.filter(isWanted) ?? [];
  const isDefault = tasks.every((task) => DEFAULT_TASKS.includes(task));
  return JSON.stringify({ text, ...(markup !== "none" && { markup }), ...(!isDefault && { tasks }) });
}

function refresh(pause) {
  latest?.abort();
  clearTimeout(timer);
  timer = setTimeout(annotate, pause, FIRST_RETRY, !info || isFailing());
  showProgress({ isBusy: true, isStale: true });
}

const isFailing = () => byId("status").classList.contains("fault");

// After a failure the service may come back with another model, so /info is read again.
async function annotate(retryPause, needsInfo) {
  const { signal } = (latest = new AbortController());
  try {
    if (needsInfo) {
      info = await call("info", { signal });
      for (const task of OPTIONAL_TASKS) byId(task).parentElement.hidden = !isOptional(task);
      showCommand(requestBody());
    }
    const start = performance.now();
    const answer = await call("annotate", { method: "POST", body: requestBody(), signal });
    const time = Math.round(performance.now() - start);
    const tokens = answer.documents[0].sentences.reduce((sum, { tokens }) => sum + tokens.length, 0);
    showReply(answer);
    showStatus(tokens ? `${count(tokens, "token")} in ${time} ms by ${answer.model}` : "", false);
    showProgress({ isBusy: false, isStale: false });
  } catch (error) {
    if (signal.aborted) return;
    if (error.isPassing) timer = setTimeout(annotate, retryPause, Math.min(2 * retryPause, SLOWEST_RETRY), true);
    else showReply(null);
    showStatus(error.isPassing ? `${error.message} Trying again…` : error.message, true);
    showProgress({ isBusy: false, isStale: true });
  }
}

function showProgress({ isBusy, isStale }) {
  byId("busy").hidden = !isBusy;
  byId("sentences").ariaBusy = isBusy;
  document.body.classList.toggle("stale", isStale);
  showCommand(requestBody());
}

function showStatus(message, isFault) {
  // A screen reader would read out even an unchanged message, at every retry.
  if (byId("status").textContent !== message) byId("status").textContent = message;
  byId("status").classList.toggle("fault", isFault);
}

function showReply(answer) {
  reply = answer;
  showSentences(reply?.documents[0].sentences ?? [], info?.labels);
  showJson();
}

function showJson() {
  byId("json").textContent = reply && byId("json-panel").open ? JSON.stringify(reply, null, 2) : "";
}

startEditor(() => refresh(TYPING_PAUSE));
for (const task of OPTIONAL_TASKS) byId(task).addEventListener("change", () => refresh(0));
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  refresh(0);
});
byId("json-panel").addEventListener("toggle", showJson);
refresh(0);
