// Typed text that the server does not have yet. The browser keeps it through a reload, a crash and an outage.
//
// A record has the `system`'s name, the `source`, the `texts` in the boxes (null once they are not the user's own),
// the `earlier` texts that a click has replaced, and whatever else its view needs.

import { button, byId, element, fill, holding } from "./parts.js";

const PREFIX = "phraseloom.unsaved.";
const unstored = new Map(); // records that the browser had no room for
let [shown, open] = ["", null];

// A browser may forbid storage, and then throws at the mere mention of it.
function attempt(action, otherwise = null) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export const tab = {
  get: (name) => attempt(() => JSON.parse(sessionStorage.getItem(name))),
  set: (name, value) => attempt(() => sessionStorage.setItem(name, JSON.stringify(value))),
};

export const kept = (name) => unstored.get(name) ?? attempt(() => JSON.parse(localStorage.getItem(PREFIX + name)));

export function drop(name) {
  unstored.delete(name);
  attempt(() => localStorage.removeItem(PREFIX + name));
  list();
}

export function keep(name, record) {
  if (![...(record.texts ?? []), ...record.earlier].some((text) => text.trim())) return drop(name);
  unstored.set(name, record);
  attempt(() => {
    localStorage.setItem(PREFIX + name, JSON.stringify(record));
    unstored.delete(name);
  });
}

// The `earlier` texts of a record, with `typed` among them and without the one that is `taken` again.
export function setAside(record, typed, taken) {
  return [...new Set([typed ?? "", ...(record?.earlier ?? [])])].filter((text) => text.trim() && text !== taken);
}

function item(name) {
  const record = kept(name);
  const texts = [...(record.texts ?? []), ...record.earlier].map((text) => element("span", "target", text));
  const about = holding("div", "", ...texts, element("span", "source", record.source), element("small", "", record.system));
  for (const line of about.children) line.dir = "auto";
  return holding("li", "", about, button("Open", () => open(name, record)), button("Discard", () => drop(name)));
}

function list() {
  const stored = attempt(() => Object.keys(localStorage), []).filter((key) => key.startsWith(PREFIX));
  const names = new Set([...unstored.keys(), ...stored.map((key) => key.slice(PREFIX.length))]);
  names.delete(shown);
  fill("unsaved-list", [...names].sort().map(item));
  byId("unsaved").hidden = !names.size;
}

// Lists every record but the one of this name, which is in the boxes.
export function listUnsaved(name = "") {
  shown = name;
  list();
}

export function watchUnsaved(opener) {
  open = opener;
  addEventListener("storage", list);
  addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
}
