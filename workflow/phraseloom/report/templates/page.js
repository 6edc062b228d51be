"use strict";

const POINTER_REACH = 14; // pixels
const LISTED = 12;
const isNarrow = matchMedia("(max-width: 800px)"); // each figure is drawn twice

// Corpus text only ever reaches the page through textContent.
function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function folded(text) {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").toLowerCase();
}

function makeSearchable(figure) {
  const { labels, narrow, ...wide } = JSON.parse(figure.querySelector("script").textContent);
  let { x, y } = isNarrow.matches ? narrow : wide;
  const keys = labels.map(folded);
  const points = [...labels.keys()];
  const plot = figure.querySelector(".plot");
  const [hits, tip, found] = [element("div"), element("div", "tip"), element("p", "found")];
  tip.hidden = true;
  tip.dir = "auto";
  plot.append(hits, tip);
  plot.parentElement.after(found);

  function place(node, point) {
    Object.assign(node.style, { left: `${100 * x[point]}%`, top: `${100 * y[point]}%` });
    return node;
  }

  function list(title, some) {
    const items = some.slice(0, LISTED).flatMap((point) => [" · ", element("bdi", "", labels[point])]);
    found.replaceChildren(...(items.length ? [title, ...items] : []));
  }

  function point(event) {
    const box = plot.getBoundingClientRect();
    const distances = points.map((n) =>
      Math.hypot(box.left + x[n] * box.width - event.clientX, box.top + y[n] * box.height - event.clientY));
    const nearest = [...points].sort((a, b) => distances[a] - distances[b]);
    const [first] = nearest;
    tip.hidden = distances[first] > POINTER_REACH;
    if (tip.hidden) return;
    place(tip, first).textContent = labels[first];
    tip.style.transform = `translate(${x[first] > 0.5 ? "-100%" : "0"}, calc(-100% - 6px))`;
    list("Nearby", nearest);
  }

  function search() {
    const query = folded(figure.querySelector("input").value.trim());
    const matches = query ? points.filter((n) => keys[n].includes(query)) : [];
    matches.sort((a, b) => keys[a].length - keys[b].length);
    hits.replaceChildren(...matches.map((n) => place(element("div", "hit"), n)));
    figure.querySelector("output").textContent = query ? `${matches.length} of ${labels.length}` : "";
    list("Found", matches);
  }

  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("mouseleave", () => { tip.hidden = true; });
  figure.querySelector("input").addEventListener("input", search);
  isNarrow.addEventListener("change", () => {
    ({ x, y } = isNarrow.matches ? narrow : wide);
    search();
  });
}

function linkPhrases(sample) {
  const phrases = sample.querySelectorAll(".phrase");
  function light(event) {
    const { start, end } = event.target.closest(".phrase")?.dataset ?? {};
    for (const other of phrases) {
      other.classList.toggle("lit", +other.dataset.start < +end && +start < +other.dataset.end);
    }
  }
  for (const type of ["pointerover", "focusin", "pointerleave"]) sample.addEventListener(type, light);
}

document.querySelectorAll("figure.searchable").forEach(makeSearchable);
document.querySelectorAll(".sample").forEach(linkPhrases);
