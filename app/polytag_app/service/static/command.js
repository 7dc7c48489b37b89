// The curl command that makes the page's request.

import { byId } from "./dom.js";
import { needsKey } from "./service.js";

const KEY_HEADER = ' -H "Authorization: Bearer ${POLYTAG_API_KEY:?set it to the API key}"';
const LONGEST_ARGUMENT = 40_000; // characters, of up to three bytes; Linux allows 128 KiB

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function showCommand(body) {
  const url = quote(new URL("annotate", location).href);
  const data = body.length > LONGEST_ARGUMENT ? `@- <<'JSON'\n${body}\nJSON` : quote(body);
  const command = `curl ${url}${needsKey() ? KEY_HEADER : ""} -d ${data}`;
  if (command === byId("curl").textContent) return;
  byId("curl").textContent = command;
  byId("key-hint").hidden = !needsKey();
  byId("copy").textContent = "Copy";
}

byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("curl"));
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Selected"; // browsers withhold the clipboard from plain HTTP
  }
});
