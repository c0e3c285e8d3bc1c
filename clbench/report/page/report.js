// The view, which lives in the address so that a link keeps it, and the controls that change it.
const FACETS = ["device", "backend", "run", "benchmark", "operation", "ndim", "transform", "direction",
  "precision", "layout", "placement", "params"];
const ROWS = 100; // in the table at first: ten thousand would make typing lag
const PANELS = 6; // in a chart at first
const full = document.body.classList.contains("full");
// A choice is offered unless it has one value, or parts the cases just as an earlier one does.
const facets = FACETS.map((name) => column[name])
  .filter((one) => one.texts.filter(Boolean).length > 1 && one.texts.length <= 40)
  .filter((one, at, all) => !all.slice(0, at).some((other) => one.values.every((v, row) => v === other.values[row])));
const searched = data.columns.filter((one) => one.texts);
const haystacks = everyRow.map((row) => searched.map((one) => text(one, row)).join(" ").toLowerCase());
const metrics = Object.keys(data.charts).filter((name) => !find(`[data-chart="${name}"]`));
let state = new URLSearchParams(location.hash.slice(1));
let limit = ROWS;
let waiting = []; // panels still to draw, one in each turn of the event loop
let timer;

function change(name, ...values) {
  state.delete(name);
  for (const value of values) if (value) state.append(name, value);
  history.replaceState(null, "", `#${state}`);
}

// A word is looked for in a case's text. `256..4096` is a range of shapes.
function matcher(word) {
  const ends = word.match(/^([\dx]+)\.\.([\dx]+)$/)?.slice(1);
  if (!ends) return (row) => haystacks[row].includes(word);
  const within = column.shape.texts.map((shape) => (ends[0] === ends[1] ? shape === ends[0]
    : points(ends[0]) <= points(shape) && points(shape) <= points(ends[1]) && lengths(shape).length === lengths(ends[0]).length));
  return (row) => within[column.shape.values[row]];
}

function currentView() {
  const tests = (state.get("filter") ?? "").toLowerCase().split(/\s+/).filter(Boolean).map(matcher);
  for (const one of facets) if (one.texts.includes(state.get(one.name))) tests.push((row) => text(one, row) === state.get(one.name));
  const hidden = new Set(state.getAll("hide"));
  const matches = everyRow.map((row) => tests.every((test) => test(row)));
  return { hidden, matches, passes: matches.map((is, row) => is && !hidden.has(text(data.series, row))) };
}

function toggle(label) {
  const hidden = state.getAll("hide");
  change("hide", ...(hidden.includes(label) ? hidden.filter((one) => one !== label) : [...hidden, label]));
  draw();
}

// The baseline's value for each problem, whether or not it is shown.
function baselineOf(chart, label) {
  const curves = chart.panels.flatMap((panel) => (panel.y.better ? panel.curves : []));
  const own = curves.filter((curve) => curve.label === label && curve.form !== "guide");
  return own.length ? new Map(own.flatMap((c) => c.rows.map((row, at) => [data.problems[row], c.y[at]]))) : null;
}

function panelBox(chart, name, { panel, curves, at }, baseline) {
  const box = element("div", "plot");
  const key = `zoom ${name} ${at}${baseline ? " relative" : ""}`;
  const scale = baseline ? { label: "speed-up (above 1x is better)", unit: "x", log: true, low: 1, high: 1 } : panel.y;
  const out = element("button", "", "Zoom out");
  const redraw = () => {
    const zoom = state.get(key)?.split(",").map(Number);
    out.hidden = !zoom;
    const valid = zoom?.length === 4 && zoom.every(Number.isFinite);
    drawPanel(box, panel, scale, curves, chart.together || baseline, valid ? zoom : null, onZoom);
  };
  const onZoom = (ranges) => {
    change(key, ranges?.map((end) => +end.toPrecision(5)).join());
    setTimeout(redraw);
  };
  const wide = Object.keys(panel.x.ticks).length > 12;
  out.hidden = true;
  out.onclick = () => onZoom(null);
  waiting.push(redraw);
  return element("div", wide ? "panel wide" : "panel", element("h4", "", element("span", "", panel.title), out), box);
}

function drawChart(figure, name, view) {
  const chart = data.charts[name];
  for (const old of figure.querySelectorAll(".plot")) Plotly.purge(old);
  if (!chart) return figure.replaceChildren();
  const baseline = figure.dataset.chart ? null : baselineOf(chart, state.get("baseline"));
  const panels = chart.panels.map((panel, at) => ({ panel, at, curves: visible(panel, view, baseline) }))
    .filter(({ curves }) => curves.length);
  const most = figure.dataset.all ? Infinity : figure.dataset.chart ? PANELS / 2 : chart.together ? 2 * PANELS : PANELS;
  const more = element("button", "more", `Show all ${panels.length} panels`);
  more.hidden = panels.length <= most;
  more.onclick = () => { figure.dataset.all = "yes"; draw(); };
  // A series that is hidden stays in the legend, also where its whole panel went with it.
  const onPage = new Set(panels.slice(0, most).flatMap(({ panel }) => panel.curves.map((c) => c.label)));
  const offered = chart.panels.flatMap((panel) => panel.curves).filter((c) => onPage.has(c.label) || view.hidden.has(c.label))
    .filter((c) => c.label && (c.form === "guide" ? !baseline : c.rows.some((row) => view.matches[row])))
    .sort((a, b) => a.order - b.order || a.fill - b.fill);
  const legend = [...new Map(offered.map((curve) => [curve.label, curve])).values()];
  const over = baseline ? `, over ${state.get("baseline")}` : "";
  const remarks = [...chart.remarks, ...(baseline ? ["The intervals are those of each case alone."] : [])];
  figure.replaceChildren(
    element("h2", "", chart.title + over),
    element("p", "quiet small", [chart.subtitle && `${chart.subtitle}.`, ...remarks].join(" ")),
    element("div", "legend", ...legend.map((curve) => legendButton(curve, view, toggle))),
    element("div", `panels of-${Math.min(panels.length, most)}`,
      ...panels.slice(0, most).map((one) => panelBox(chart, name, one, baseline))),
    panels.length ? more : element("p", "quiet", "No case of this chart passes the filter."));
}

function fill(select, texts, chosen, none) {
  const options = texts.filter(Boolean).map((one) => new Option(one, one));
  select.replaceChildren(...(none ? [new Option(none, "")] : []), ...options);
  select.value = texts.includes(chosen) ? chosen : "";
}

function drawControls(metric, view) {
  const curves = data.charts[metric]?.panels.flatMap((panel) => (panel.y.better ? panel.curves : [])) ?? [];
  const labels = [...new Set(curves.filter((curve) => curve.form !== "guide").map((curve) => curve.label))];
  fill(find("#metric"), metrics, metric);
  fill(find("#baseline"), labels, state.get("baseline"), "none");
  find("#baseline").disabled = labels.length < 2;
  for (const one of facets) fill(find(`#by-${one.name}`), one.texts, state.get(one.name), "all");
  if (document.activeElement !== find("#filter")) find("#filter").value = state.get("filter") ?? "";
  drawTable(everyRow.filter((row) => view.passes[row]), state.get("sort") ?? "", limit);
}

function drawNext() {
  waiting.shift()?.();
  if (waiting.length) timer = setTimeout(drawNext);
  else document.body.dataset.drawn = "yes";
}

function draw() {
  const view = currentView();
  const metric = metrics.includes(state.get("metric")) ? state.get("metric") : metrics[0];
  const focused = document.activeElement.closest(".legend button")?.textContent;
  clearTimeout(timer);
  waiting = [];
  delete document.body.dataset.drawn;
  find("#tip").hidden = true;
  if (full) drawControls(metric, view);
  for (const figure of document.querySelectorAll(".chart")) drawChart(figure, figure.dataset.chart ?? metric, view);
  [...document.querySelectorAll(".legend button")].find((one) => one.textContent === focused)?.focus({ preventScroll: true });
  drawNext();
}

function connect() {
  const set = (name) => (event) => { change(name, event.target.value); limit = ROWS; draw(); };
  for (const one of facets) {
    const select = Object.assign(element("select"), { id: `by-${one.name}`, onchange: set(one.name) });
    find("#reset").before(element("label", "facet", `${one.title} `, select));
  }
  for (const name of ["metric", "baseline"]) find(`#${name}`).onchange = set(name);
  find("#filter").oninput = set("filter");
  find("#controls").onsubmit = (event) => event.preventDefault();
  find("#reset").onclick = () => { state = new URLSearchParams(); change(""); draw(); };
  find("#more").onclick = () => { limit *= 4; drawControls(find("#metric").value, currentView()); };
  for (const one of shownColumns) {
    const th = element("th", one.texts ? "" : "number", element("button", "", one.title));
    th.scope = "col";
    th.onclick = () => {
      change("sort", state.get("sort") === one.name ? `-${one.name}` : one.name);
      drawControls(find("#metric").value, currentView());
    };
    find("#cases thead tr").append(th);
  }
  for (const tile of document.querySelectorAll("td.tile")) {
    tile.onclick = () => { change("filter", tile.dataset.shapes); draw(); find("#charts").scrollIntoView(); };
  }
  const shared = constant.map((one) => `${one.title} ${one.texts[0]}`).join(", ");
  find("#constants").textContent = shared && `. In every case: ${shared}.`;
}

// Plotly draws at a fixed size, so the page takes the paper's width before the browser prints it.
function setPaper(printing) {
  document.body.classList.toggle("paper", printing);
  const fitted = full ? find("#cases table") : find("#summary");
  fitted.style.zoom = "";
  for (const details of document.querySelectorAll("details")) details.open = printing;
  draw();
  while (printing && waiting.length) waiting.shift()();
  const room = full ? 680 / fitted.offsetWidth : 940 / fitted.offsetHeight; // the paper's width, or one page
  if (printing) fitted.style.zoom = Math.min(1, room);
}

if (full) connect();
let width = document.body.clientWidth;
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    if (width === document.body.clientWidth || document.body.classList.contains("paper")) return;
    width = document.body.clientWidth;
    draw();
  }, 200);
});
addEventListener("hashchange", () => { state = new URLSearchParams(location.hash.slice(1)); draw(); });
addEventListener("beforeprint", () => setPaper(true));
addEventListener("afterprint", () => setPaper(false));
matchMedia("print").onchange = (event) => setPaper(event.matches);
matchMedia("(prefers-color-scheme: dark)").onchange = () => document.body.classList.contains("paper") || draw();
draw();
