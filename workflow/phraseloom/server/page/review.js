// The view that goes through a language's catalogues: the list, and moving, accepting and undoing.

import { entry, focus, keepBoxes, recordName, showEntry, textsSeen, typedTexts } from "./entry.js";
import { byId, choice, count, element, fill, isSubmit, say, sayError, textIn } from "./parts.js";
import { post, RETRY, systemName } from "./server.js";
import { drop, keep, kept, tab } from "./unsaved.js";

export { focus };

const [BEFORE, LISTED] = [20, 80]; // rows above the entry, and in the page at once
const AHEAD = 5; // rows after the entry whose drafts are made again at once
const CONFLICT = 409, UNFIT = 422;
let rows = []; // in the files' order
let queue = []; // those that pass the filter, in the chosen order
let turn = 0; // rises at each move, so that an answer about an earlier place is dropped
let visit = 0; // likewise for each time that the view is entered
let isSaving = false;
let last = null; // the record of the texts that were accepted last
let timer;

const isOpen = (row) => row.state !== "finished";
const place = () => queue.findIndex((row) => row.id === entry?.id);
const same = (ours, theirs) => JSON.stringify(ours) === JSON.stringify(theirs);

function rowItem(row) {
  const label = row.state === "draft" || row.state === "missing" ? (row.confidence?.toFixed(2) ?? row.state) : row.state;
  const item = choice(() => go(row.id), textIn("source", "span", row.source), textIn("target", "span", row.text));
  item.firstChild.append(element("b", row.state, label));
  if (row.id === entry?.id) item.setAttribute("aria-current", "true");
  return item;
}

function showList() {
  const [open, first] = [rows.filter(isOpen), Math.max(place() - BEFORE, 0)];
  const kinds = ["stale", "missing", "broken"]
    .map((state) => [open.filter((row) => row.state === state).length, state])
    .flatMap(([number, state]) => (number ? [`${count(number)} ${state}`] : []));
  const left = `${count(open.length)} to review${kinds.length ? ` (${kinds.join(", ")})` : ""}`;
  byId("progress").textContent = open.length ? left : "Nothing is left to review";
  const rest = queue.length - first - LISTED;
  const more = rest > 0 ? [element("li", "none", `And ${count(rest)} more, which the filter also finds.`)] : [];
  fill("rows", [...queue.slice(first, first + LISTED).map(rowItem), ...more], rows.length ? "No entry has those words." : "");
}

// A person's text has no confidence, and comes first: it is stale, broken or in doubt.
function arrange() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  queue = rows.filter((row) => words.every((word) => `${row.source} ${row.text} ${row.file} ${row.state}`.toLowerCase().includes(word)));
  if (byId("order").value === "confidence") queue.sort((one, other) => (one.confidence ?? -1) - (other.confidence ?? -1));
  showList();
}

function update(cards) {
  for (const { id, state, text, confidence } of cards) {
    Object.assign(rows.find((row) => row.id === id) ?? {}, { state, text, confidence });
  }
}

// The unfinished rows after the entry, and then those that were skipped.
function following() {
  const at = place();
  return [...queue.slice(at + 1), ...queue.slice(0, Math.max(at, 0))].filter(isOpen);
}

async function redraftAhead() {
  const [number, ids] = [turn, following().slice(0, AHEAD).map((row) => row.id)];
  const { entries } = await post("review/entries", { ids }).catch(() => ({ entries: [] }));
  if (number !== turn) return;
  update(entries);
  if (!byId("rows").contains(document.activeElement)) showList();
}

function show(card, isCompared = false) {
  turn += 1;
  update(card ? [card] : []);
  showEntry(card, isCompared);
  showList();
  byId("rows").scrollTop = byId("rows").querySelector("[aria-current]")?.previousSibling?.offsetTop ?? 0;
  tab.set(`entry ${systemName()}`, card?.id);
  if (!document.activeElement.matches("input, select")) focus();
  clearTimeout(timer);
  if (card) timer = setTimeout(redraftAhead, 200);
}

// Whether the entry is now shown.
async function go(id, isCompared = false) {
  if (!id) return false;
  const number = ++turn;
  say("Drafting…", "busy");
  try {
    const [card] = (await post("review/entries", { ids: [id] })).entries;
    if (number !== turn) return false;
    if (!card) {
      await load("That entry is no longer in its file, or its source has changed. What you typed for it is below.");
      return false;
    }
    show(card, isCompared);
    say("");
    return true;
  } catch (error) {
    if (number === turn) sayError(error);
    return false;
  }
}

async function accept(force = false) {
  if (isSaving || !entry) return;
  const [{ id, source }, texts, number] = [entry, typedTexts(), ++turn];
  const next = following()[0]?.id;
  const name = recordName(id);
  keepBoxes();
  isSaving = true;
  say("Saving…", "busy");
  try {
    const { entries } = await post("review/accept", { id, texts, was: textsSeen(), force, ids: next ? [next] : [] });
    update([{ id, state: "finished", text: texts[0], confidence: null }]);
    last = { system: systemName(), source, entry: id, texts, was: textsSeen(), earlier: [] };
    byId("undo").disabled = false;
    const typed = kept(name);
    const isTypedSince = typed?.texts && !same(typed.texts, texts);
    if (isTypedSince) keep(name, { ...typed, was: texts });
    else drop(name);
    if (number !== turn) showList();
    else if (isTypedSince) show({ ...entry, state: "finished" });
    else if (entries.length || !next) show(entries[0] ?? null);
    else await go(next);
    if (isTypedSince) say("Saved, but not what you typed meanwhile. Accept again to save that.", "failed");
    else if (!byId("status").className.includes("failed")) say(force ? "Saved, and not learnt." : `Saved “${texts[0].slice(0, 80)}”.`);
  } catch (error) {
    const isHere = error.status !== CONFLICT || (number === turn && (await go(id, true)));
    if (isHere) sayError(error);
    byId("force").hidden = error.status !== UNFIT || entry?.id !== id;
  }
  isSaving = false;
}

async function undo() {
  if (isSaving || byId("undo").disabled) return;
  isSaving = true;
  try {
    const { id, restored } = await post("review/undo");
    byId("undo").disabled = true;
    if (restored && last?.entry === id && !kept(recordName(id))) keep(recordName(id), last);
    if (await go(id, true)) say(restored ? "Undone." : "It is no longer taught. The file has changed since, so it keeps the text.");
  } catch (error) {
    sayError(error);
  }
  isSaving = false;
}

async function load(message = "") {
  const number = ++visit;
  try {
    const answer = await post("review/listing");
    if (number !== visit) return;
    rows = answer.rows;
    arrange();
    if (answer.unrated && !entry && byId("order").value === "confidence") {
      say(`Finding the least confident drafts: ${count(answer.unrated)} to go. You can start with any entry.`, "busy");
      return load(message);
    }
    const wanted = [entry?.id, tab.get(`entry ${systemName()}`)].find((id) => rows.some((row) => row.id === id));
    const id = wanted ?? queue[0]?.id;
    if (!id) show(null);
    const problems = [message, ...answer.problems].join(" ").trim();
    if (!id || id === entry?.id || (await go(id))) say(problems, problems && "failed");
  } catch (error) {
    if (number !== visit) return;
    sayError(error);
    if (!error.status) timer = setTimeout(load, RETRY);
  }
}

export function open(_name, record) {
  tab.set("opening", record.entry);
}

export async function enter() {
  const opening = tab.get("opening");
  tab.set("opening", null);
  [rows, queue, byId("undo").disabled] = [[], [], true];
  byId("order").value = tab.get("order") ?? "confidence";
  showEntry(null);
  fill("rows", []);
  say("Reading the files…", "busy");
  await load();
  await go(opening);
}

export function leave() {
  turn += 1;
  visit += 1;
  clearTimeout(timer);
}

const ACTIONS = {
  accept: () => accept(),
  force: () => byId("force").hidden || accept(true),
  next: () => go(following()[0]?.id),
  previous: () => go(queue[place() - 1]?.id),
  undo,
};

function actionOf(event) {
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey; // AltGr counts as Ctrl+Alt
  if (isSubmit(event)) return event.repeat ? () => {} : ACTIONS[event.shiftKey ? "force" : "accept"];
  if (event.altKey) return { ArrowDown: ACTIONS.next, ArrowUp: ACTIONS.previous }[event.key];
  if (isCommand && event.key === "u") return undo;
  const digit = isCommand && /^Digit([1-9])$/.exec(event.code);
  return digit && (() => byId("entry-choices").children[digit[1] - 1]?.firstChild.click());
}

document.addEventListener("keydown", (event) => {
  const action = !byId("review-view").hidden && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
byId("filter").addEventListener("input", arrange);
byId("filter").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !isSubmit(event)) go(queue.find(isOpen)?.id).then(focus);
});
byId("order").addEventListener("change", () => {
  tab.set("order", byId("order").value);
  tab.set(`entry ${systemName()}`, null);
  leave();
  showEntry(null);
  load();
});
