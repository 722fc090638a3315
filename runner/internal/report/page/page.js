"use strict";

// What every report has: tables that sort, numbers with all their digits, and pictures that can be enlarged.

const byId = (id) => document.getElementById(id);

// element makes an element with some properties and children. Text among the children stays text.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const aside = (...children) => element("p", { className: "aside" }, ...children);

// parse takes only markup that xp made. Its pictures do not load until it is moved into the page.
const parse = (markup) => element("template", { innerHTML: markup }).content;

// numberOf reads a number as xp writes it. Anything else is NaN.
const numberOf = (text) => (text.trim() === "" ? NaN : Number(text.replace(/inf$/i, "Infinity")));

const collator = new Intl.Collator(undefined, { numeric: true });

// sorted returns items in the order of their texts. Empty ones and NaN come last either way.
function sorted(items, textOf, { numeric, descending }) {
  const keyed = items.map((item) => {
    const key = numeric ? numberOf(textOf(item)) : textOf(item);
    return { item, key, missing: key === "" || Number.isNaN(key) };
  });
  const compare = numeric ? (a, b) => (a > b) - (a < b) : collator.compare;
  const sign = descending ? -1 : 1;
  keyed.sort((a, b) => a.missing - b.missing || sign * compare(a.key, b.key));
  return keyed.map(({ item }) => item);
}

function sortTable(heading) {
  const descending = heading.ariaSort === "ascending";
  for (const other of heading.parentNode.children) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const textOf = (row) => row.cells[heading.cellIndex].title || row.cells[heading.cellIndex].textContent;
  const body = heading.closest("table").tBodies[0];
  body.append(...sorted([...body.rows], textOf, { numeric: !heading.matches(".text"), descending }));
}

// showDigits writes the rounded numbers under root as the reader has asked. Each has all its digits as its title.
function showDigits(root) {
  for (const number of root.querySelectorAll("td[title], span[title]")) {
    number.dataset.rounded ??= number.textContent;
    number.textContent = byId("digits").checked ? number.title : number.dataset.rounded;
  }
}

// A picture that has fewer of the screen's pixels than its own is smoothed, or thin lines would be lost.
function smoothIfReduced(image) {
  image.classList.toggle("reduced", image.clientWidth * devicePixelRatio < image.naturalWidth);
}

// enlarge shows a picture over the page, as large as the window and no smaller than it really is.
function enlarge(image) {
  const copy = image.cloneNode();
  const room = Math.min(0.9 * innerWidth, (0.85 * innerHeight * image.clientWidth) / image.clientHeight);
  copy.classList.remove("reduced");
  copy.style.width = `${Math.max(room, image.naturalWidth, 1.5 * image.clientWidth)}px`;
  byId("enlarged").replaceChildren(element("button", {}, "Close"), copy);
  byId("enlarged").showModal();
}

function setUpPage() {
  const fitAll = () => [...document.images].forEach(smoothIfReduced);
  addEventListener("resize", fitAll);
  addEventListener("load", fitAll);
  document.addEventListener("load", ({ target }) => target.tagName === "IMG" && smoothIfReduced(target), true);
  document.addEventListener("error", ({ target }) => {
    if (!target.matches?.("img[data-linked]")) return;
    target.parentNode.replaceWith(aside("To keep the report small, this is only in the results folder."));
  }, true);

  document.addEventListener("click", ({ target }) => {
    const picture = target.closest("button.enlarge");
    const heading = target.closest("figure .data th");
    if (picture) enlarge(picture.firstChild);
    if (heading) sortTable(heading);
  });
  byId("enlarged").onclick = () => byId("enlarged").close();

  byId("digits").parentNode.hidden = false;
  byId("digits").onchange = () => showDigits(document);
}
