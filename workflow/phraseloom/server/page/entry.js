// The entry that is under review: its boxes, what is known about it, and the texts on offer.

import { byId, element, fill, formName, holding, labelledChoice, matchChoice, textIn, verdict } from "./parts.js";
import { systemName } from "./server.js";
import { keep, kept, listUnsaved, setAside } from "./unsaved.js";

export let entry = null;
let boxes = [];
let active = 0; // the form whose box had the cursor last
let was = []; // what the file had when the reviewer began to type
let own = []; // for each box, whether the reviewer has typed in it

export const recordName = (id) => `entry ${id}`;
export const typedTexts = () => boxes.map((box) => box.value);
export const textsSeen = () => was;
export const focus = () => boxes[active]?.focus();

function note(earlier = kept(recordName(entry.id))?.earlier ?? []) {
  const about = { system: systemName(), source: entry.source, entry: entry.id, was };
  keep(recordName(entry.id), { ...about, texts: own.includes(true) ? typedTexts() : null, earlier });
}

// Puts `text` in the active box. What the reviewer had typed there stays on offer.
function take(text, isOwn = false) {
  const earlier = setAside(kept(recordName(entry.id)), own[active] ? boxes[active].value : "", text);
  [boxes[active].value, own[active]] = [text, isOwn];
  note(earlier);
  focus();
  showChoices();
}

function showChoices() {
  const { draft, inFile } = entry.forms[active];
  const offer = (label, text) => (text && text !== boxes[active].value ? [labelledChoice(label, text, take)] : []);
  const earlier = kept(recordName(entry.id))?.earlier ?? [];
  fill("entry-choices", [
    ...(draft?.matches ?? []).map((match) => matchChoice(match, take)),
    ...offer("New draft", draft?.text),
    ...offer("In the file", inFile === draft?.text ? "" : inFile),
    ...earlier.map((text) => labelledChoice("You typed", text, () => take(text, true))),
  ]);
  const isDraft = draft && draft.text === entry.forms[active].text;
  byId("entry-verdict").replaceChildren(...(isDraft ? verdict(draft, "entry-") : []));
}

function formPart(form, at) {
  const box = (boxes[at] = Object.assign(textIn("target", "textarea", ""), { rows: 2, value: form.text }));
  box.setAttribute("aria-label", form.form ? `Translation, ${form.form}` : "Translation of the entry");
  box.addEventListener("input", () => {
    own[at] = true;
    note();
    showChoices();
  });
  box.addEventListener("focus", () => {
    if (active === at) return;
    active = at;
    showChoices();
  });
  const name = form.form ? [element("small", "", formName(form.form))] : [];
  return holding("div", "form", ...name, textIn("source", "p", form.source), box);
}

// With `isCompared`, the reviewer has been told that the file has changed, and may now replace what it has.
export function showEntry(card, isCompared = false) {
  [entry, boxes, active] = [card, [], 0];
  byId("entry").hidden = !card;
  byId("force").hidden = true;
  listUnsaved(card ? recordName(card.id) : "");
  if (!card) return;
  byId("entry").dataset.id = card.id;
  Object.assign(byId("state"), { textContent: card.state, className: card.state });
  byId("file").textContent = card.file;
  byId("reason").textContent = card.reason;
  byId("entry-context").textContent = card.context && `Context: ${card.context}`;
  fill("comments", card.comments.map((comment) => element("li", "", comment)));
  byId("forms").replaceChildren(...card.forms.map(formPart));
  const typed = kept(recordName(card.id));
  was = typed?.texts && !isCompared ? typed.was : card.forms.map((form) => form.inFile);
  own = boxes.map(() => Boolean(typed?.texts));
  boxes.forEach((box, at) => (box.value = typed?.texts?.[at] ?? box.value));
  if (typed) note();
  showChoices();
}

// Counts what is in the boxes as typed, so that it is kept even if it came from a click.
export function keepBoxes() {
  own = boxes.map((box, at) => own[at] || box.value !== entry.forms[at].text);
  note();
}
