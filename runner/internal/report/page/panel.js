
// The panel under the list, which shows one point, or several side by side.

function panelOf(points, { columns, fragments }) {
  const title = points.length === 1 ? nameOf(points[0]) : `${points.length} points side by side`;
  const outputs = outputsOf(points, fragments);
  const accounts = points.map((point) => element("div", {}, parse(fragments[point.account ?? 0])));
  const parts = [element("h3", {}, title), valuesTable(points, columns)];
  if (points.some((point) => point.account)) parts.push(sideBySide(points, accounts));
  if (points.length > 1) parts.push(legendOf(points));

  const groups = byInnerSweep(outputs);
  parts.push(...outputParts(points, groups.get("")));
  groups.delete("");
  for (const [stage, group] of groups) {
    const summary = element("summary", {}, `The outputs at each point of ${stage}`);
    parts.push(element("details", { className: "fold" }, summary, ...outputParts(points, group)));
  }
  return parts;
}

// byInnerSweep groups outputs by the stage at whose inner points they were made. The point's own are under "".
function byInnerSweep(outputs) {
  const groups = new Map([["", new Map()]]);
  for (const [name, figures] of outputs) {
    const stage = figures.find(Boolean).querySelector("figcaption").dataset.within ?? "";
    if (!groups.has(stage)) groups.set(stage, new Map());
    groups.get(stage).set(name, figures);
  }
  return groups;
}

// outputParts shows the curves of some outputs, and then the outputs themselves.
function outputParts(points, outputs) {
  const charts = element("div", { className: "charts" }, ...[...outputs.values()].flatMap(curveCharts));
  if (points.length === 1) {
    return [charts, element("div", { className: "outputs" }, ...[...outputs.values()].flat())];
  }
  const rows = [...outputs].map(([name, figures]) =>
    sideBySide(points, figures.map((figure) => figure ?? aside(`It has no ${name}.`))));
  return [charts, ...rows];
}

const nameOf = (point) => `Point ${point.cells[0][0]}`;

// tagOf names the nth of the points that are compared, in its colour.
const tagOf = (point, n) => element("span", { className: `swatch ${colourClass(n)}` }, nameOf(point));

const legendOf = (points) => element("p", { className: "legend" }, ...points.map(tagOf));

function sideBySide(points, contents) {
  const tagged = contents.map((content, n) => {
    const tags = points.length > 1 ? [tagOf(points[n], n)] : [];
    return element("div", {}, ...tags, content);
  });
  return element("div", { className: "side-by-side" }, ...tagged);
}

// valuesTable has a column for each point, with its parameters, metrics and settings, and all their digits.
function valuesTable(points, columns) {
  const rows = [];
  columns.forEach((column, c) => {
    if (c > 0 && !column.hidden) rows.push([column.name, points.map(({ cells }) => cells[c].at(-1))]);
  });
  const settings = points.map((point) => new Map(point.settings));
  for (const name of new Set(settings.flatMap((own) => [...own.keys()]))) {
    rows.push([name, settings.map((own) => own.get(name) ?? "")]);
  }

  const table = element("table", { className: "values" });
  if (points.length > 1) {
    const headings = points.map((point, n) => element("th", {}, tagOf(point, n)));
    table.createTHead().append(element("tr", {}, element("td", {}), ...headings));
  }
  table.createTBody().append(...rows.map(([name, texts]) => {
    const className = new Set(texts).size > 1 ? "differs" : "";
    const cells = texts.map((text) => element("td", {}, text || "–"));
    return element("tr", { className }, element("th", { scope: "row" }, name), ...cells);
  }));
  return element("div", { className: "frame" }, table);
}

// outputsOf maps each output's name to its figure at each point, or null.
function outputsOf(points, fragments) {
  const outputs = new Map();
  points.forEach((point, n) => {
    for (const [head, body] of point.outputs ?? []) {
      const figure = figureOf(point, fragments[head] + fragments[body]);
      const name = figure.querySelector("h3").textContent;
      if (!outputs.has(name)) outputs.set(name, points.map(() => null));
      outputs.get(name)[n] = figure;
    }
  });
  return outputs;
}

// Fragments are shared between points, so their addresses start from a point's folder.
function figureOf(point, markup) {
  const content = parse(markup);
  for (const linked of content.querySelectorAll("a, img[data-linked]")) {
    const attribute = linked.tagName === "A" ? "href" : "src";
    linked.setAttribute(attribute, `points/${encodeURI(point.label)}/${linked.getAttribute(attribute)}`);
  }
  return element("figure", {}, content);
}

// curveCharts draws each column of one output's table, with a line for each point.
function curveCharts(figures) {
  const charts = new Map();
  figures.forEach((figure, colour) => {
    const curves = JSON.parse(figure?.querySelector("[data-curves]")?.dataset.curves ?? "[]");
    for (const { xTitle, yTitle, ...series } of curves) {
      const key = JSON.stringify([xTitle, yTitle]);
      if (!charts.has(key)) charts.set(key, { x: { title: xTitle }, y: { title: yTitle }, series: [] });
      charts.get(key).series.push({ ...series, colour });
    }
  });
  const name = figures.find(Boolean).querySelector("h3").textContent;
  return [...charts.values()].map((chart) => element("div", {}, aside(name), drawChart(chart, 300)));
}
