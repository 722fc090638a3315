"use strict";

const byId = (id) => document.getElementById(id);
const collator = new Intl.Collator(undefined, { numeric: true });

// Markup in a template is inert: its pictures do not load until it is moved into the page.
function parse(markup) {
  const template = document.createElement("template");
  template.innerHTML = markup;
  return template.content;
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

// sorted marks a heading as the table's order, and returns the items in it. Empty cells and NaN come last either way.
function sorted(items, heading, cellOf) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const isText = heading.classList.contains("text");
  const keyed = items.map((item) => {
    const text = cellOf(item);
    const key = isText ? text : parseFloat(text.replace("Inf", "Infinity"));
    return { item, key, missing: key === "" || Number.isNaN(key) };
  });
  const compare = isText ? collator.compare : (a, b) => (a > b) - (a < b);
  keyed.sort((a, b) => a.missing - b.missing || sign * compare(a.key, b.key));
  return keyed.map(({ item }) => item);
}

const valueOf = (cell) => cell.title || cell.textContent;

// A picture that has fewer of the screen's pixels than its own is smoothed, and a click shows all of it.
function fit(image) {
  image.classList.toggle("reduced", image.clientWidth * devicePixelRatio < image.naturalWidth);
}

addEventListener("resize", () => [...document.images].forEach(fit));
addEventListener("load", () => [...document.images].forEach(fit));
document.addEventListener("load", ({ target }) => target.tagName === "IMG" && fit(target), true);
document.addEventListener("error", ({ target }) => {
  if (!target.matches?.("img[data-linked]")) return;
  const note = element("p", "To keep the report small, this is only in the results folder.");
  note.className = "aside";
  target.parentNode.replaceWith(note);
}, true);

document.addEventListener("click", ({ target }) => {
  if (target.tagName === "IMG" && (target.clientWidth < target.naturalWidth || target.matches(".whole"))) {
    target.classList.toggle("whole");
    fit(target);
  }
  const heading = target.closest("figure .data th");
  if (heading) {
    const body = heading.closest("table").tBodies[0];
    body.append(...sorted([...body.rows], heading, (row) => valueOf(row.cells[heading.cellIndex])));
  }
});

// Only one page of a sweep's points, and one point, are ever in the document.
function showSweep({ pageSize, fragments, points }) {
  const table = byId("list").querySelector("table");
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  const rowOf = (point) => parse(`<tr>${point.cells}`).firstChild;
  let ordered = points, listed = points, page = 0, picked;
  points.forEach((point, index) => (point.index = index));

  // Cells are read when the list is first sorted or filtered.
  function readCells() {
    if (points[0].values) return;
    const rows = parse(points.map((point) => `<tr>${point.cells}`).join("")).children;
    [...rows].forEach((row, i) => (points[i].values = [...row.cells].map(valueOf)));
  }

  function showPage(number) {
    page = number;
    const shown = listed.slice(page * pageSize, (page + 1) * pageSize);
    table.tBodies[0].replaceChildren(...shown.map((point) => {
      const row = rowOf(point), link = element("a", String(point.index));
      link.href = `#point-${point.index}`;
      row.cells[0].replaceChildren(link);
      row.ariaCurrent = point === picked ? "true" : null;
      row.onclick = () => (location.hash = link.hash);
      return row;
    }));
    const end = page * pageSize + shown.length;
    byId("range").textContent = shown.length ? `${page * pageSize + 1}–${end} of ${listed.length}` : "No point matches";
    byId("earlier").disabled = page === 0;
    byId("later").disabled = end === listed.length;
  }

  // Each word must match: name=value that column exactly, and any other word a part of some cell.
  function filter() {
    const tests = byId("filter").value.toLowerCase().split(/[\s,]+/).filter(Boolean).map((word) => {
      const [name, ...rest] = word.split("="), value = rest.join("=");
      const column = rest.length ? names.findIndex((each) => each.toLowerCase() === name) : -1;
      if (column < 0) return (values) => values.some((each) => each.toLowerCase().includes(word));
      return (values) => !value || values[column].toLowerCase() === value || parseFloat(values[column]) === Number(value);
    });
    if (tests.length) readCells();
    listed = ordered.filter((point) => tests.every((test) => test(point.values)));
    showPage(0);
  }

  function pick(point) {
    picked = point;
    const numbers = element("dl", ...[...rowOf(point).cells].slice(1).map((cell, i) =>
      element("div", element("dt", names[i + 1]), element("dd", cell.textContent || "–"))));
    numbers.className = "numbers";
    const figures = (point.outputs ?? []).map(([head, body]) => `<figure>${fragments[head]}${fragments[body]}</figure>`);
    const content = parse(`${fragments[point.account]}<div class="outputs">${figures.join("")}</div>`);
    for (const linked of content.querySelectorAll("a, img[data-linked]")) {
      const attribute = linked.tagName === "A" ? "href" : "src";
      linked.setAttribute(attribute, `points/${point.label}/${linked.getAttribute(attribute)}`);
    }
    byId("point").replaceChildren(element("h3", `Point ${point.index}`), numbers, content);
    const position = listed.indexOf(point);
    showPage(position < 0 ? page : Math.floor(position / pageSize));
  }

  function follow() {
    const point = points[/^#point-(\d+)$/.exec(location.hash)?.[1]];
    if (!point) return;
    pick(point);
    byId("point").firstChild.scrollIntoView({ block: "nearest" });
  }

  table.tHead.onclick = ({ target }) => {
    const heading = target.closest("th");
    readCells();
    ordered = sorted(ordered, heading, (point) => point.values[heading.cellIndex]);
    filter();
  };
  byId("filter").oninput = filter;
  byId("earlier").onclick = () => showPage(page - 1);
  byId("later").onclick = () => showPage(page + 1);
  addEventListener("hashchange", follow);
  pick(points[0]);
  follow();
}

if (byId("sweep")) showSweep(JSON.parse(byId("sweep").textContent));
