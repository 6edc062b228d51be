// The view in which one text is translated and corrected.

import { button, byId, choice, element, fill, formName, holding, isSubmit } from "./parts.js";
import { labelledChoice, matchChoice, say, sayError, textIn, verdict } from "./parts.js";
import { languages, post, RETRY, settings, system, systemName } from "./server.js";
import { takeBack } from "./taught.js";
import { drop, keep, kept, listUnsaved, setAside, tab } from "./unsaved.js";

const ALTERNATIVES = 4;
const [source, target, context, form, learnButton] = ["source", "target", "context", "form", "learn"].map(byId);
let timer;
let latest = 0; // numbers the questions, so that an answer to an older one is dropped
let translation = null; // the system's, of the source as it stands
let typed = null; // the record of what the user has typed
let isSaving = false;

const asked = () => ({ q: source.value, context: context.value.trim(), form: form.value });
const recordName = () => `${tab.get("name") ?? ""} ${systemName()}`;

function note(texts, earlier) {
  typed = { system: systemName(), source: source.value, asked: asked(), texts, earlier };
  keep(recordName(), typed);
  showOwn();
}

// Puts `text` in the translation's box. What the user had typed there stays on offer.
function take(text, isOwn = false) {
  target.value = text;
  target.focus();
  note(isOwn ? [text] : null, setAside(typed, typed?.texts?.[0], text));
}

function showOwn() {
  const earlier = (typed?.earlier ?? []).map((text) => labelledChoice("You typed", text, () => take(text, true)));
  const differs = translation !== null && translation !== target.value;
  fill("own", [...(differs ? [labelledChoice("The system’s", translation, take)] : []), ...earlier]);
  const isForAnother = typed?.texts && typed.source !== source.value;
  const hint = isForAnother ? `You typed this for “${typed.source.slice(0, 60)}”` : "Correct it here, then press Ctrl+Enter";
  byId("hint").textContent = system().suggestions ? hint : "This system does not learn";
  byId("hint").className = isForAnother ? "failed" : "";
  learnButton.disabled = isSaving || !source.value.trim() || !target.value.trim();
}

function phraseItem(phrase) {
  const sides = [textIn("target", "b", phrase.target), textIn("source", "span", phrase.source)];
  const origin = phrase.origin === "table" ? [] : [element("small", "", phrase.origin)];
  return holding("li", `phrase ${phrase.origin}`, ...sides, ...origin);
}

function show({ translatedText, alternatives, details }) {
  translation = translatedText;
  if (!typed?.texts) target.value = translatedText;
  byId("verdict").replaceChildren(...verdict(details));
  byId("phrases").dir = target.matches(":dir(rtl)") ? "rtl" : "ltr";
  fill("phrases", details.phrases.map(phraseItem), "No words to translate.");
  fill("matches", details.matches.map((match) => matchChoice(match, take)), "Nothing close.");
  fill("alternatives", alternatives.map((text) => choice(() => take(text), textIn("target", "span", text))), "None.");
  byId("details").hidden = false;
  showOwn();
}

// With `quietly`, the status line keeps its message.
async function translate(quietly = false) {
  const number = latest;
  try {
    const answer = await post("translate", { ...asked(), alternatives: ALTERNATIVES, details: true });
    if (number !== latest) return;
    show(answer);
    if (!quietly) say("");
  } catch (error) {
    if (number !== latest) return;
    sayError(error);
    if (!error.status) timer = setTimeout(translate, RETRY);
  }
}

export function leave() {
  latest += 1;
  clearTimeout(timer);
}

function askAgain() {
  leave();
  tab.set("asked", asked());
  translation = null;
  if (!typed?.texts) target.value = "";
  byId("details").hidden = true;
  showOwn();
  if (!source.value.trim()) return say("");
  say("Translating…", "busy");
  timer = setTimeout(translate, settings.frontendTimeout);
}

async function learn() {
  if (learnButton.disabled || learnButton.hidden) return;
  const [name, pair] = [recordName(), { ...languages(), ...asked(), s: target.value }];
  target.focus(); // a disabled button would lose the keyboard's place
  isSaving = true;
  note([target.value], typed?.earlier ?? []);
  say("Saving…", "busy");
  try {
    const { saved } = await post("suggest", { ...pair, details: true });
    const record = kept(name);
    const isUntouched = (record?.texts?.[0] ?? pair.s) === pair.s;
    // What a click had replaced may be meant for another source, so it moves to the list of unsaved text.
    if (isUntouched && record?.earlier.length) keep(`${name} ${Date.now()}`, { ...record, texts: null });
    if (isUntouched) drop(name);
    if (isUntouched && name === recordName()) typed = null;
    const undo = () => takeBack({ ...pair, s: saved }, () => translate(true));
    say("Learnt. It is saved with the system’s corrections.", "", ...(saved ? [button("Undo", undo)] : []));
    leave();
    if (source.value.trim()) translate(true);
  } catch (error) {
    sayError(error);
  }
  isSaving = false;
  showOwn();
}

// Takes over a record of another tab. What was in the box joins its earlier texts.
export function open(name, record) {
  const own = kept(recordName());
  const earlier = name === recordName() ? record.earlier : [...record.earlier, ...setAside(own, own?.texts?.[0])];
  keep(recordName(), { ...record, earlier });
  if (name !== recordName()) drop(name);
  tab.set("asked", record.asked);
}

export function enter() {
  for (const side of ["source", "target"]) {
    byId(`${side}-label`).textContent = system()[side].name;
    byId(side).lang = system()[side].code;
  }
  const forms = Object.keys(system().forms).map((name) => new Option(formName(name), name));
  form.replaceChildren(new Option("none", ""), ...forms);
  const last = tab.get("asked") ?? asked();
  [source.value, context.value] = [last.q, last.context];
  form.value = last.form in system().forms ? last.form : "";
  typed = kept(recordName());
  target.value = typed?.texts?.[0] ?? "";
  learnButton.hidden = !system().suggestions;
  listUnsaved(recordName());
  askAgain();
}

export const focus = () => source.focus();

if (!tab.get("name")) tab.set("name", `tab-${Date.now()}`);
for (const field of [source, context, form]) field.addEventListener("input", askAgain);
target.addEventListener("input", () => note(target.value ? [target.value] : null, typed?.earlier ?? []));
target.addEventListener("keydown", (event) => isSubmit(event) && learn());
learnButton.addEventListener("click", learn);
