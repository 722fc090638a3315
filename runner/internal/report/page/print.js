
// On paper nothing scrolls. So each table is printed from a plain copy, cut into parts that fit the page's width.

const printedRows = 60;
const printedPoints = 500;
const pageLetters = 108; // that fit across a page, in the tables' type
const wrappedLetters = 28; // the width at which text is wrapped

// partsOf returns the columns of each part of a table. Every part repeats the first, which tells the rows apart.
function partsOf(headings, rows) {
  const widths = headings.map((heading, c) => {
    const widest = Math.max(1.1 * heading.textContent.length, ...rows.map((cells) => cells[c].textContent.length));
    return 2 + Math.min(widest, wrappedLetters);
  });
  const parts = [[0]];
  let used = widths[0];
  for (let c = 1; c < widths.length; c++) {
    if (used + widths[c] > pageLetters) {
      parts.push([0]);
      used = widths[0];
    }
    parts.at(-1).push(c);
    used += widths[c];
  }
  return parts;
}

function printedCopy(headings, rows, note) {
  const plain = (name, cell) => element(name, { className: cell.className }, cell.textContent);
  const tables = partsOf(headings, rows).map((columns) => {
    const rowOf = (name, cells) => element("tr", {}, ...columns.map((c) => plain(name, cells[c])));
    const head = element("thead", {}, rowOf("th", headings));
    return element("table", {}, head, element("tbody", {}, ...rows.map((cells) => rowOf("td", cells))));
  });
  return element("div", { className: "printed" }, ...tables, ...(note ? [aside(note)] : []));
}

function copyOfTable(table) {
  const rows = [...table.tBodies[0].rows].map((row) => [...row.cells]);
  const note = rows.length > printedRows ? `Only the first ${printedRows} rows are printed.` : "";
  return printedCopy([...table.tHead.rows[0].cells], rows.slice(0, printedRows), note);
}

// copyOfList has all the points that the filter lets through, not only one page of them.
function copyOfList(list) {
  const rows = list.listed.slice(0, printedPoints).map((point) => element("tr", {}, ...list.cellsOf(point)));
  rows.forEach(showDigits);
  const notes = [];
  if (list.state.filter) notes.push(`These are the points with ${list.state.filter}.`);
  if (list.listed.length > rows.length) {
    notes.push(`Only the first ${rows.length} of ${list.listed.length} are printed.`);
  }
  return printedCopy(list.headings, rows.map((row) => [...row.cells]), notes.join(" "));
}

function setUpPrinting(list) {
  const removeCopies = () => document.querySelectorAll(".printed").forEach((copy) => copy.remove());
  addEventListener("afterprint", removeCopies);
  addEventListener("beforeprint", () => {
    removeCopies();
    for (const table of document.querySelectorAll("table.data")) {
      if (table.tHead.rows[0].cells.length === 0) continue;
      table.parentNode.before(table === list?.table ? copyOfList(list) : copyOfTable(table));
    }
  });
}
