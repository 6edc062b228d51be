// The view that lists the taught pairs, and takes them back.

import { button, byId, count, element, fill, holding, say, sayError, textIn } from "./parts.js";
import { languages, post, settings } from "./server.js";
import { listUnsaved } from "./unsaved.js";

let timer;
let latest = 0; // numbers the searches, so that an answer to an older one is dropped

async function teachAgain(pair, then) {
  try {
    await post("suggest", pair);
    say("Learnt again.");
    then();
  } catch (error) {
    sayError(error);
  }
}

// `then` is called whenever the corrections have changed.
export async function takeBack(taught, then) {
  const pair = { ...languages(), ...taught };
  try {
    const { needsRun } = await post("forget", pair);
    const rest = needsRun ? " The system was trained on it, and knows its words until the next phraseloom run." : "";
    say(`Took back “${pair.s}”.${rest}`, "", button("Teach it again", () => teachAgain(pair, then)));
    then();
  } catch (error) {
    sayError(error);
  }
}

function item(pair) {
  const about = element("small", "", [pair.context, pair.form].filter(Boolean).join(" · "));
  const texts = holding("div", "", textIn("target", "span", pair.s), textIn("source", "span", pair.q), about);
  return holding("li", "", texts, button("Take back", () => takeBack(pair, list)));
}

async function list() {
  const [number, search] = [++latest, byId("search").value];
  try {
    const { total, pairs } = await post("corrections", { search });
    if (number !== latest) return;
    const shown = total > pairs.length ? `. These are the newest ${pairs.length}; search for others.` : ", newest first";
    byId("taught-count").textContent = total ? `${count(total)} ${search.trim() ? "found" : "taught"}${shown}` : "";
    fill("pairs", pairs.map(item), search.trim() ? "No pair has those words." : "Nothing has been taught yet.");
  } catch (error) {
    if (number === latest) sayError(error);
  }
}

async function undoLast() {
  byId("undo-last").disabled = true;
  try {
    const [last] = (await post("corrections")).pairs;
    await (last ? takeBack(last, list) : say("Nothing has been taught yet."));
  } catch (error) {
    sayError(error);
  }
  byId("undo-last").disabled = false;
}

export function enter() {
  fill("pairs", []);
  byId("taught-count").textContent = "";
  listUnsaved();
  list();
}

export function leave() {
  latest += 1;
  clearTimeout(timer);
}

export const focus = () => byId("search").focus();

byId("search").addEventListener("input", () => {
  leave();
  timer = setTimeout(list, settings.frontendTimeout);
});
byId("undo-last").addEventListener("click", undoLast);
