// What the views are built from. Users' text only ever reaches the page through textContent and value.

import { system } from "./server.js";

const FEWEST_TESTED = 10; // drafts of one confidence, for their share to mean something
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

export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");
export const isSubmit = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing;

export function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function holding(tag, className, ...children) {
  const holder = element(tag, className);
  holder.append(...children);
  return holder;
}

export function textIn(side, tag, text) {
  return Object.assign(element(tag, side, text), { dir: "auto", lang: system()[side].code });
}

export function button(text, action) {
  return Object.assign(element("button", "", text), { type: "button", onclick: action });
}

export function choice(action, ...children) {
  const choosing = button("", action);
  choosing.append(...children);
  return holding("li", "", choosing);
}

export function matchChoice(match, take) {
  const label = element("b", "", `${match.match}%${match.corrected ? ", taught" : ""}`);
  const source = textIn("source", "span", match.source);
  if (match.context) source.append(" ", element("small", "", match.context));
  return choice(() => take(match.target), textIn("target", "span", match.target), source, label);
}

export function labelledChoice(label, text, take) {
  return choice(() => take(text), textIn("target", "span", text), element("b", "", label));
}

export function fill(id, items, otherwise) {
  byId(id).replaceChildren(...(items.length || !otherwise ? items : [element("li", "none", otherwise)]));
}

export function formName(form) {
  const numbers = system().forms[form] ?? [];
  return numbers.length ? `${form}: ${numbers.join(", ")}${numbers.length > 3 ? ", …" : ""}` : form;
}

// `kind` is "busy", "failed" or "". The buttons follow the message.
export function say(message, kind = "", ...buttons) {
  byId("status").className = kind;
  byId("status").replaceChildren(message, ...buttons);
}

export const sayError = (error) => say(error.message, "failed");

function meaning(confidence) {
  const band = system().reliability.find(({ least }) => confidence >= least);
  const tested = band?.lines >= FEWEST_TESTED;
  return (
    "This is how much of a translator’s wording the draft is expected to share, from 0 to 1. It is not the chance of being right." +
    (tested ? ` In tests, ${count(band.exact)} of ${count(band.lines)} drafts like this needed no edit.` : "")
  );
}

// The parts of a verdict. Their ids start with `prefix`.
export function verdict({ confidence, origin, match, flags }, prefix = "") {
  const named = (id, part) => Object.assign(part, { id: prefix + id });
  const parts = [named("origin", element("p", "none", ORIGINS[origin]?.(match) ?? origin))];
  if (confidence !== null && origin !== "memory") {
    const meter = Object.assign(element("meter"), { value: confidence, low: 0.5, high: 0.75, optimum: 1 });
    meter.setAttribute("aria-hidden", "true");
    parts.unshift(holding("p", "", meter, named("confidence", element("b", "", `Confidence ${confidence.toFixed(2)}`))));
    parts.push(named("meaning", element("p", "meaning", meaning(confidence))));
  }
  const items = flags.map((flag) => element("li", "", FLAGS[flag] ?? flag));
  return [...parts, named("flags", holding("ul", "flags", ...items))];
}
