
// Charts. chart.go says what one is made of.

function svgElement(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// scaleOf maps an axis's values to the pixels from one end to another, with a margin at both.
function scaleOf(axis, values, from, to) {
  const forward = axis.log ? Math.log10 : (x) => x;
  const all = [...values, ...(axis.span ?? []), ...(axis.ticks ?? [])].filter((x) => x !== null).map(forward);
  let low = all.length ? Math.min(...all) : 0;
  let high = all.length ? Math.max(...all) : 1;
  const margin = axis.named ? 0.5 : 0.06 * (high - low) || 0.1 * Math.abs(low) || 1;
  low -= margin;
  high += margin;
  return { low, high, place: (x) => from + ((forward(x) - low) / (high - low)) * (to - from) };
}

// roundValues returns about count round numbers from low to high.
function roundValues(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.75 * rough);
  const first = Math.ceil(low / step);
  const length = Math.min(2 * count, Math.floor(high / step) - first + 1);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

// ticksOf returns the values that an axis marks, each with its label.
function ticksOf(axis, { low, high }) {
  if (axis.ticks) return axis.ticks.map((value, i) => ({ value, label: axis.labels[i] }));
  let values = roundValues(low, high, 4);
  if (axis.whole) {
    values = values.filter(Number.isInteger);
  } else if (axis.log && high - low > 2) {
    values = values.filter(Number.isInteger).map((power) => 10 ** power);
  } else if (axis.log) {
    const powers = [0, 1, 2].map((i) => 10 ** (Math.floor(low) + i));
    const candidates = powers.flatMap((power) => [power, 2 * power, 5 * power]);
    values = candidates.filter((value) => value >= 10 ** low && value <= 10 ** high);
  }
  return values.map((value) => ({ value, label: tickLabel(value) }));
}

function tickLabel(value) {
  const tidy = Number(value.toPrecision(10));
  const size = Math.abs(tidy);
  return size >= 1e6 || (size > 0 && size < 1e-3) ? tidy.toExponential() : String(tidy);
}

const letterWidth = 6.2;
const longestLabel = 22;

// layOut decides a chart's size and scales.
function layOut(chart, plotWidth) {
  const top = 14;
  const bottom = top + 140;
  const y = scaleOf(chart.y, chart.series.flatMap((s) => [...s.y, ...(s.top ?? [])]), bottom, top);
  const yTicks = ticksOf(chart.y, y);

  const names = chart.x.named ? chart.x.labels : [];
  const width = Math.max(plotWidth, 18 * names.length);
  const nameWidth = letterWidth * Math.min(longestLabel, Math.max(0, ...names.map((name) => name.length)));
  const slanted = nameWidth * names.length > width;
  const labelsWidth = 26 + letterWidth * Math.max(2, ...yTicks.map(({ label }) => label.length));
  const left = Math.max(labelsWidth, slanted ? 0.72 * nameWidth - width / names.length / 2 : 0);
  const right = left + width;
  const x = scaleOf(chart.x, chart.series.flatMap((s) => s.x), left, right);
  const height = bottom + (slanted ? 0.72 * nameWidth + 34 : 38);
  return { x, y, yTicks, left, right, top, bottom, slanted, width: right + 16, height };
}

function drawAxes(chart, box) {
  const drawn = [];
  const text = (attributes, words) => drawn.push(svgElement("text", attributes, words));
  for (const { value, label } of box.yTicks) {
    const y = box.y.place(value);
    drawn.push(svgElement("path", { class: "rule", d: `M${box.left} ${y}H${box.right}` }));
    text({ x: box.left - 5, y: y + 4, "text-anchor": "end" }, label);
  }
  let free = -Infinity; // where the last label ended
  for (const { value, label } of ticksOf(chart.x, box.x)) {
    const x = box.x.place(value);
    const short = label.length > longestLabel ? `${label.slice(0, longestLabel - 1)}…` : label;
    const half = (letterWidth * short.length) / 2;
    drawn.push(svgElement("path", { class: "axis", d: `M${x} ${box.bottom}v4` }));
    if (box.slanted) {
      text({ transform: `translate(${x + 3} ${box.bottom + 12}) rotate(-45)`, "text-anchor": "end" }, short);
    } else if (chart.x.named || x - half > free) {
      text({ x, y: box.bottom + 16, "text-anchor": "middle" }, short);
      free = x + half + 3;
    }
  }
  drawn.push(svgElement("path", { class: "axis", d: `M${box.left} ${box.bottom}H${box.right}` }));

  const titleOf = (axis) => (axis.log ? `${axis.title} (log)` : axis.title);
  const title = { class: "title", "text-anchor": "middle" };
  text({ ...title, x: (box.left + box.right) / 2, y: box.height - 5 }, titleOf(chart.x));
  text({ ...title, transform: `translate(11 ${(box.top + box.bottom) / 2}) rotate(-90)` }, titleOf(chart.y));
  return drawn;
}

// drawSeries makes one path of a series. A dot is a line of no length, with round ends.
function drawSeries(series, box) {
  let path = "";
  let crosses = "";
  series.x.forEach((value, i) => {
    const x = box.x.place(value).toFixed(1);
    if (series.y[i] === null) {
      if (series.mark !== "dots") crosses += `M${x} ${box.top - 7}m-3 -3l6 6m0 -6l-6 6`;
      return;
    }
    const y = box.y.place(series.y[i]).toFixed(1);
    const goesOn = series.mark === "line" && i > 0 && series.y[i - 1] !== null;
    if (series.mark === "ranges") {
      path += `M${x} ${y}V${box.y.place(series.top[i]).toFixed(1)}`;
    } else {
      path += goesOn ? `L${x} ${y}` : `M${x} ${y}h0`;
    }
  });
  const marks = [svgElement("path", { class: series.mark, d: path })];
  if (crosses) marks.push(svgElement("path", { class: "crosses", d: crosses }));
  return svgElement("g", { class: colourClass(series.colour ?? 0) }, ...marks);
}

// colourClass names the style of the nth of several things that are compared.
const colourClass = (n) => `colour-${n % 6}`;

function drawChart(chart, plotWidth = 220) {
  const box = layOut(chart, plotWidth);
  const attributes = {
    class: "chart",
    width: box.width,
    height: box.height,
    viewBox: `0 0 ${box.width} ${box.height}`,
    role: "img",
    "aria-label": `${chart.y.title} against ${chart.x.title}`,
  };
  return svgElement("svg", attributes, ...drawAxes(chart, box), ...chart.series.map((s) => drawSeries(s, box)));
}

function drawCharts() {
  for (const holder of document.querySelectorAll("[data-chart]")) {
    holder.append(drawChart(JSON.parse(holder.dataset.chart), Number(holder.dataset.width) || undefined));
  }
}
