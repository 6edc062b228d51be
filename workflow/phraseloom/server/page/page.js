// The frame of the page: the key, the choice of a system, and which view is shown.

import { byId, say, sayError } from "./parts.js";
import * as review from "./review.js";
import { request, RETRY, settings, system, systemName } from "./server.js";
import * as taught from "./taught.js";
import * as translate from "./translate.js";
import { tab, watchUnsaved } from "./unsaved.js";

const VIEWS = { review, translate, taught };
let view;
let timer;

function showView() {
  const has = { review: system().review, translate: true, taught: system().suggestions };
  const name = [location.hash.slice(1), "review", "translate"].find((one) => has[one] === true);
  view?.leave();
  say("");
  for (const one of Object.keys(VIEWS)) {
    byId(`${one}-view`).hidden = one !== name;
    byId(`to-${one}`).hidden = !has[one];
    byId(`to-${one}`).ariaCurrent = one === name ? "page" : null;
  }
  tab.set("system", systemName());
  view = VIEWS[name];
  view.enter();
}

function chooseSystem(name) {
  const at = settings.systems.findIndex((one) => systemName(one) === name);
  if (at >= 0) byId("system").selectedIndex = at;
  return at >= 0;
}

function openUnsaved(name, record) {
  const home = record.entry ? "review" : "translate";
  if (!chooseSystem(record.system) || (record.entry && !system().review)) {
    showView();
    return say("This server does not have what that was typed for. Copy the text, or discard it.", "failed");
  }
  VIEWS[home].open(name, record);
  history.replaceState(null, "", `#${home}`);
  showView();
}

async function start() {
  try {
    Object.assign(settings, await request("frontend/settings"));
  } catch (error) {
    sayError(error);
    return setTimeout(start, RETRY);
  }
  byId("system").append(...settings.systems.map((one) => new Option(systemName(one))));
  chooseSystem(tab.get("system")) || chooseSystem(systemName(settings.systems.find((one) => one.review) ?? system()));
  byId("system").addEventListener("change", showView);
  byId("key-field").hidden = !settings.keyRequired;
  byId("key-field").addEventListener("submit", (event) => {
    event.preventDefault();
    view.focus();
  });
  byId("key").value = tab.get("key") ?? "";
  byId("key").addEventListener("input", () => {
    tab.set("key", byId("key").value);
    clearTimeout(timer);
    timer = setTimeout(showView, settings.frontendTimeout);
  });
  addEventListener("hashchange", () => {
    showView();
    view.focus();
  });
  watchUnsaved(openUnsaved);
  showView();
  if (settings.keyRequired && !byId("key").value) byId("key").focus();
  else view.focus();
}

start();
