
// The list of a sweep's points. The address holds all that the reader has chosen, as in
// #point=seed=1&compare=seed=2&filter=loss<0.1&sort=-loss, and the list and the panel are both drawn from it.

function readAddress() {
  const pairs = new URLSearchParams(location.hash.slice(1));
  const oldStyle = /^#point-\d+$/.test(location.hash); // such an index may stand for another point by now
  return {
    point: oldStyle ? location.hash.slice(1) : pairs.get("point"),
    compare: pairs.getAll("compare"),
    filter: pairs.get("filter") ?? "",
    sort: pairs.get("sort") ?? "",
  };
}

function addressOf(state) {
  const readable = (text) => encodeURIComponent(text).replaceAll("%3D", "=").replaceAll("%2C", ",");
  const pairs = Object.entries(state).flatMap(([key, values]) =>
    [values].flat().filter(Boolean).map((value) => `${key}=${readable(value)}`));
  return `#${pairs.join("&") || "points"}`;
}

class PointList {
  constructor(data) {
    this.data = data;
    this.byLabel = new Map(data.points.map((point) => [point.label, point]));
    this.shownColumns = data.columns.filter((column) => !column.hidden);
    this.table = byId("list").querySelector("table");
    this.headings = [...this.table.tHead.rows[0].cells];
    this.table.tHead.rows[0].prepend(element("th", { className: "tick", ariaLabel: "Compare" }));

    this.headings.forEach((heading, i) => (heading.onclick = () => this.sortBy(this.shownColumns[i].name)));
    byId("filter").oninput = () => this.filterBy(byId("filter").value);
    byId("earlier").onclick = () => this.showPage(this.page - 1);
    byId("later").onclick = () => this.showPage(this.page + 1);
    addEventListener("hashchange", () => this.follow());
    // A link to where the address already is causes no event.
    document.addEventListener("click", ({ target }) => {
      if (target.hash && target.hash === location.hash) this.follow();
    });
  }

  // follow shows what the address names, and brings it into view.
  follow() {
    const state = readAddress();
    byId("filter").value = state.filter;
    this.show(state);
    this.scrollToChoice();
  }

  scrollToChoice() {
    const state = this.state;
    if (state.point || state.compare.length) {
      document.body.classList.add("room-for-panel");
      byId("panel").scrollIntoView();
      byId("panel").focus({ preventScroll: true });
    } else if (state.filter || state.sort) {
      byId("points").scrollIntoView();
    }
  }

  // change alters the address and shows it. Back returns to the step before, unless this one replaces it.
  change(changes, { replace = false } = {}) {
    const state = { ...this.state, ...changes };
    history[replace ? "replaceState" : "pushState"](null, "", addressOf(state));
    this.show(state);
  }

  show(state) {
    this.state = state;
    this.select();
    const named = this.byLabel.get(state.point);
    // While the address names no point, the first of the list stands in.
    this.current = state.point || state.compare.length ? named : this.listed[0];
    const position = this.listed.indexOf(this.current ?? this.byLabel.get(state.compare.at(-1)));
    this.showPage(Math.floor(Math.max(0, position) / this.data.pageSize));
    this.showPanel();
  }

  // select finds the points that the filter lets through, in order.
  select() {
    const { columns, points } = this.data;
    try {
      const test = parseFilter(this.state.filter, columns, points);
      this.listed = points.filter((point) => test(point.cells));
      this.mistake = "";
    } catch (error) {
      if (!(error instanceof FilterMistake)) throw error;
      this.listed = [];
      this.mistake = error.message;
    }

    const descending = this.state.sort.startsWith("-");
    const column = this.shownColumns.find(({ name }) => name === this.state.sort.replace(/^-/, ""));
    this.headings.forEach((heading, i) => {
      const direction = descending ? "descending" : "ascending";
      heading.ariaSort = this.shownColumns[i] === column ? direction : null;
    });
    if (column) {
      const c = columns.indexOf(column);
      this.listed = sorted(this.listed, (point) => point.cells[c].at(-1), { numeric: column.numeric, descending });
    }
  }

  // Typing a filter is one step of the history. A new filter or order starts from its first point.
  filterBy(filter) {
    this.change({ filter, point: null }, { replace: this.state.filter !== "" && !this.state.point });
    this.showPage(0);
  }

  sortBy(name) {
    this.change({ sort: this.state.sort === name ? `-${name}` : name, point: null });
    this.showPage(0);
  }

  pick(point) {
    this.change({ point: point.label });
    this.rowControl(point, "a")?.focus({ preventScroll: true });
    const top = byId("panel").getBoundingClientRect().top;
    if (top > 0.7 * innerHeight) scrollBy(0, top - 0.5 * innerHeight);
  }

  tick(point, ticked) {
    const page = this.page;
    const others = this.state.compare.filter((label) => label !== point.label);
    this.change({ compare: ticked ? [...others, point.label] : others });
    this.showPage(page);
    this.rowControl(point, "input").focus({ preventScroll: true });
  }

  rowControl(point, selector) {
    return this.table.tBodies[0].rows[this.pagePoints.indexOf(point)]?.querySelector(selector);
  }

  showPage(page) {
    const from = page * this.data.pageSize;
    this.page = page;
    this.pagePoints = this.listed.slice(from, from + this.data.pageSize);
    const to = from + this.pagePoints.length;
    this.table.tBodies[0].replaceChildren(...this.pagePoints.map((point) => this.rowOf(point)));
    showDigits(this.table);

    const none = this.data.leftOut ? "No listed point matches" : "No point matches";
    byId("range").textContent = this.mistake || (to ? `${from + 1}–${to} of ${this.listed.length}` : none);
    byId("filter").ariaInvalid = this.mistake ? "true" : null;
    byId("earlier").disabled = page === 0;
    byId("later").disabled = to === this.listed.length;
  }

  cellsOf(point) {
    return this.data.columns.flatMap((column, c) => {
      if (column.hidden) return [];
      const [shown, full] = point.cells[c];
      const cell = element("td", { className: column.numeric ? "" : "text" }, shown);
      if (full) cell.title = full;
      return [cell];
    });
  }

  rowOf(point) {
    const box = element("input", { type: "checkbox", ariaLabel: `Compare ${point.label}` });
    box.checked = this.state.compare.includes(point.label);
    box.onchange = () => this.tick(point, box.checked);
    const cells = this.cellsOf(point);
    cells[0].replaceChildren(element("a", { href: addressOf({ point: point.label }) }, cells[0].textContent));

    const row = element("tr", {}, element("td", { className: "tick" }, element("label", {}, box)), ...cells);
    row.ariaCurrent = point === this.current ? "true" : null;
    row.onclick = (event) => {
      if (event.target.closest(".tick") || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      this.pick(point);
    };
    return row;
  }

  showPanel() {
    const labels = [...new Set([this.state.point ?? this.current?.label, ...this.state.compare])].filter(Boolean);
    const points = labels.map((label) => this.byLabel.get(label)).filter(Boolean);
    const parts = labels.filter((label) => !this.byLabel.has(label)).map((label) => this.absence(label));
    if (points.length) parts.push(...panelOf(points, this.data));

    const hidden = points.filter((point) => !this.listed.includes(point));
    if (hidden.length) parts.unshift(aside(`The filter hides ${hidden.map(nameOf).join(" and ")} from the list.`));
    if (this.state.compare.length) {
      const stop = element("button", { className: "plain" }, "Stop comparing");
      stop.onclick = () => this.change({ compare: [] });
      parts.unshift(stop);
    }
    byId("panel").replaceChildren(...parts);
    showDigits(byId("panel"));
  }

  // absence explains a label that no point has. The sweep may have gained a parameter since the link was made.
  absence(label) {
    const text = this.data.leftOut ? `No point that is listed here is ${label}.` : `This sweep has no point ${label}.`;
    const message = element("p", { className: "absence" }, text);
    const wanted = label.split(",");
    const alike = this.data.points.filter((point) => wanted.every((pair) => point.label.split(",").includes(pair)));
    if (alike.length) {
      message.append(" ", element("a", { href: addressOf({ filter: label }) }, "Show the points with these values."));
    }
    return message;
  }
}
