"use strict";

const ALTERNATIVES = 4;
const FLAGS = {
  "unknown-word": "A word that the system does not know was copied or guessed.",
  negation: "A negation may have been lost.",
  length: "The translation is unusually short or long.",
  term: "A term of the glossary is missing.",
  markup: "A tag or a bracket in the source has no partner.",
  untranslated: "The memory has this sentence untranslated.",
};
const ORIGINS = {
  memory: () => "Exactly as the memory has it",
  repaired: (match) => `Repaired from a match of ${match}% in the memory`,
  table: () => "Built from known phrases",
  network: () => "Written by the neural network",
};

const byId = (id) => document.getElementById(id);
const [source, target, learnButton] = ["source", "target", "learn"].map(byId);
let settings;
let timer;
let latest = 0; // numbers what was typed, so that an answer to older text is dropped
let translated = null; // the source that the translation on the page belongs to

const system = () => settings.systems[byId("system").selectedIndex];

// Users' text only ever reaches the page through textContent and value.
function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function textIn(side, tag, text) {
  return Object.assign(element(tag, side, text), { dir: "auto", lang: system()[side].code });
}

function say(message, failed = false) {
  Object.assign(byId("status"), { textContent: message, className: failed ? "failed" : "" });
}

async function request(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server does not answer. Is phraseloom serve still running?");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

async function post(route, fields) {
  const key = byId("key").value.trim();
  if (settings.keyRequired && !key) throw new Error("This server needs its key. Enter it at the top.");
  const body = JSON.stringify({ ...fields, source: system().source.code, target: system().target.code, api_key: key });
  return request(route, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

function phraseItem(phrase) {
  const item = element("li", `phrase ${phrase.origin}`);
  item.append(textIn("target", "b", phrase.target), textIn("source", "span", phrase.source));
  if (phrase.origin !== "table") item.append(element("small", "", phrase.origin));
  return item;
}

// A button that puts `text` in the translation's box, to be edited or learnt.
function choice(text, ...others) {
  const [item, button] = [element("li"), element("button")];
  button.append(textIn("target", "span", text), ...others);
  button.addEventListener("click", () => {
    target.value = text;
    target.focus();
    updateButton();
  });
  item.append(button);
  return item;
}

function matchItem(match) {
  const label = element("b", "", `${match.match}%${match.corrected ? ", corrected" : ""}`);
  return choice(match.target, textIn("source", "span", match.source), label);
}

function fill(id, items, otherwise) {
  byId(id).replaceChildren(...(items.length ? items : [element("li", "none", otherwise)]));
}

function show({ translatedText, alternatives, details }) {
  target.value = translatedText;
  byId("sureness").hidden = details.confidence === null;
  byId("meter").value = details.confidence ?? 0;
  byId("confidence").textContent = `Confidence ${Math.round(100 * details.confidence)}%`;
  byId("origin").textContent = ORIGINS[details.origin]?.(details.match) ?? details.origin;
  byId("flags").replaceChildren(...details.flags.map((flag) => element("li", "", FLAGS[flag] ?? flag)));
  byId("phrases").dir = target.matches(":dir(rtl)") ? "rtl" : "ltr";
  fill("phrases", details.phrases.map(phraseItem), "No words to translate.");
  fill("matches", details.matches.map(matchItem), "Nothing close.");
  fill("alternatives", alternatives.map((text) => choice(text)), "None.");
  byId("details").hidden = false;
}

function clear() {
  target.value = "";
  byId("details").hidden = true;
}

function updateButton() {
  learnButton.disabled = translated === null || !target.value.trim();
}

async function translate() {
  const [number, q] = [latest, source.value];
  if (!q.trim()) return clear();
  const before = target.value;
  try {
    const answer = await post("translate", { q, alternatives: ALTERNATIVES, details: true });
    if (number !== latest) return;
    const typed = target.value;
    show(answer);
    if (typed !== before) target.value = typed; // the user began to correct it while the answer was on its way
    translated = q;
  } catch (error) {
    if (number !== latest) return;
    clear();
    say(error.message, true);
  }
  updateButton();
}

function sourceChanged() {
  latest += 1;
  translated = null;
  updateButton();
  say("");
  clearTimeout(timer);
  timer = setTimeout(translate, settings.frontendTimeout);
}

async function learn() {
  if (learnButton.disabled || learnButton.hidden) return;
  const number = latest;
  target.focus(); // a disabled button would lose the keyboard's place
  learnButton.disabled = true;
  try {
    await post("suggest", { q: translated, s: target.value });
    if (number === latest) await translate();
    say("Learnt. It is saved with the system’s corrections.");
  } catch (error) {
    say(error.message, true);
  }
  updateButton();
}

function systemChanged() {
  for (const side of ["source", "target"]) {
    byId(`${side}-label`).textContent = system()[side].name;
    byId(side).lang = system()[side].code;
  }
  learnButton.hidden = !system().suggestions;
  byId("hint").textContent = system().suggestions ? "Correct it here, then press Ctrl+Enter" : "This system does not learn";
  sourceChanged();
}

async function start() {
  settings = await request("frontend/settings");
  byId("system").append(...settings.systems.map((one) => new Option(`${one.source.name} → ${one.target.name}`)));
  byId("key-field").hidden = !settings.keyRequired;
  if (settings.keyRequired && !source.value) byId("key").focus();
  byId("system").addEventListener("change", systemChanged);
  byId("key-field").addEventListener("submit", (event) => {
    event.preventDefault();
    source.focus();
  });
  byId("key").addEventListener("input", sourceChanged);
  source.addEventListener("input", sourceChanged);
  target.addEventListener("input", updateButton);
  target.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) learn();
  });
  learnButton.addEventListener("click", learn);
  systemChanged();
}

start().catch((error) => say(error.message, true));
