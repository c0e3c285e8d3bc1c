// Draws the description of a chart (plots/chart.py) with Plotly.
const MARKERS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "star", "x",
  "triangle-left", "triangle-right", "diamond-tall", "pentagon", "hexagon"];
const GLYPHS = ["●○", "■□", "▲△", "◆◇", "▼▽", "✚✚", "★☆", "✖✖", "◀◁", "▶▷", "⧫◊", "⬟⬠", "⬢⬡"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"];
const FILLS = ["", "-open", "-open-dot"];
const FOOT_MARKS = { failed: "x-thin-open", unsupported: "line-ns-open", exact: "line-ew-open" };
const DENSE = 400; // points in a panel; with more, the intervals show only on hover
const MOST_MARKS = 1500;
const count = (curves) => curves.reduce((all, curve) => all + curve.points.length, 0);
const pick = (list, at) => list[at % list.length];
const css = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();

// Plotly reads a few HTML tags in its text, so all are escaped. Only powers are typeset.
const typeset = (label) => label.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)
  .replace(/\b(\d+)\^(-?\d+)/g, "$1<sup>$2</sup>");

// The curves of a panel as lists of points: those that pass the filter, over the baseline if any.
function visible(panel, view, baseline) {
  const curves = panel.curves.map((curve) => {
    const guide = curve.form === "guide";
    const shown = curve.rows.flatMap((row, at) => {
      if (guide ? baseline : !view.passes[row]) return [];
      const [x, y, lo, hi, mark, name] = ["x", "y", "lo", "hi", "mark", "text"].map((key) => curve[key]?.[at] ?? null);
      const point = { row, x, y, lo, hi, mark, name, curve };
      if (!baseline) return [point];
      const base = baseline.get(data.problems[row]);
      const ratio = (value) => (value && base ? (value / base) ** panel.y.better : null);
      const [low, high] = panel.y.better > 0 ? [lo, hi] : [hi, lo];
      return base ? [{ ...point, y: ratio(y), lo: ratio(low), hi: ratio(high) }] : [];
    });
    return { ...curve, guide, points: view.hidden.has(curve.label) ? [] : shown };
  }).filter((curve) => curve.points.length);
  // A device's limit goes with its last case. A level, such as 100%, belongs to no device.
  const devices = new Set(curves.flatMap((c) => (c.guide ? [] : c.points.map((p) => column.device.values[p.row]))));
  const wanted = (c) => !c.guide || c.marker < 0 || devices.has(column.device.values[c.rows[0]]);
  return devices.size ? curves.filter(wanted) : [];
}

// Thousands of marks are slow to draw, so of those that lie close together only one is drawn.
// Zooming in brings back the rest.
function thinned(curves, logs, ranges, box, cell = 4) {
  const [across, up] = [box.clientWidth, box.clientHeight].map((pixels, axis) => (value) => {
    const [low, high] = ranges.slice(2 * axis);
    const share = ((logs[axis] ? Math.log10(value) : value) - low) / (high - low);
    return Math.round((Math.min(1.1, Math.max(-0.1, share)) * pixels) / cell);
  });
  const kept = curves.map((curve) => {
    const taken = new Set();
    const isNew = (spot) => !taken.has(spot) && taken.add(spot);
    return { ...curve, points: curve.points.filter((p) => isNew(`${across(p.x)} ${p.mark || up(p.y)}`)) };
  });
  return count(kept) > MOST_MARKS && cell < 12 ? thinned(curves, logs, ranges, box, cell + 2) : kept;
}

function traces(curves, dense) {
  return curves.flatMap((curve) => {
    const of = (read, own = curve.points) => own.map(read);
    const common = { x: of((p) => p.x), cases: curve.points, hoverinfo: curve.guide ? "skip" : "none" };
    const marked = curve.points.filter((point) => point.mark);
    const foot = marked.length ? [{
      x: of((p) => p.x, marked), y: of(() => 0.03, marked), cases: marked, yaxis: "y2", hoverinfo: "none",
      mode: "markers", marker: { color: curve.colour, size: 7, symbol: of((p) => FOOT_MARKS[p.mark], marked), line: { width: 1.5 } },
    }] : [];
    if (curve.form === "bars") {
      const bars = { type: "bar", base: of((p) => p.lo), y: of((p) => p.y - p.lo), width: dense ? 1 : 0.8 };
      return [{ ...common, ...bars, marker: { color: curve.colour } }, ...foot];
    }
    return [{
      ...common,
      y: of((p) => p.y || null),
      mode: { line: "lines+markers", marks: "markers", guide: "lines" }[curve.form],
      line: { color: curve.colour, width: curve.guide ? 1 : 1.8, dash: pick(DASHES, curve.dash) },
      marker: curve.guide ? {} : { size: dense ? 4.5 : 7, symbol: pick(MARKERS, curve.marker) + pick(FILLS, curve.fill) },
      error_y: {
        visible: !dense && !curve.guide, color: `${curve.colour}80`, thickness: 1, width: 0,
        array: of((p) => p.hi && p.hi - p.y), arrayminus: of((p) => p.lo && p.y - p.lo),
      },
    }, ...foot];
  });
}

// Labels lie level if they fit, else slanted, else upright. Then some are left out.
function horizontal(axis, range, pixels) {
  const scaled = axis.log ? Math.log10 : Number;
  const place = (value) => (pixels * scaled(value)) / (range[1] - range[0]);
  const ticks = Object.entries(axis.ticks).sort((a, b) => a[1] - b[1])
    .filter(([, value]) => range[0] <= scaled(value) && scaled(value) <= range[1]);
  const level = 7 * Math.max(...ticks.map(([label]) => label.length)) + 10;
  let kept, angle, pitch;
  for ([angle, pitch] of [[0, level], [-45, 17], [-90, 12]]) {
    let free = -Infinity;
    kept = ticks.filter(([, value]) => place(value) >= free && (free = place(value) + pitch, true));
    if (axis.regular || kept.length === ticks.length) break;
  }
  const labels = { tickvals: kept.map((tick) => tick[1]), ticktext: kept.map((tick) => typeset(tick[0])) };
  const height = angle ? 6 + (level - 10) * Math.sin((-angle * Math.PI) / 180) : 14;
  return [{ type: axis.log ? "log" : "linear", range, tickangle: angle, ...(kept.length || !axis.regular ? labels : {}) }, height];
}

// Fits the values, not their intervals, which are huge where there are two rounds.
function vertical(scale, curves, together) {
  const values = curves.flatMap((curve) => curve.points.map((point) => point.y)).filter((y) => y > 0);
  if (together || !values.length) values.push(scale.low, scale.high);
  const [low, high] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b)));
  const log = scale.log && (scale.unit || high > 10 * low);
  const margin = Math.max(0.06, 0.08 * Math.log10(high / low));
  const timed = scale.unit === "s" || scale.unit === "J";
  return {
    type: log ? "log" : "linear",
    range: log ? [Math.log10(low) - margin, Math.log10(high) + margin] : [0, 1.08 * Math.min(high, scale.high)],
    tickformat: timed ? "~s" : low < 1e-3 ? "~e" : ",~r", ticksuffix: scale.unit, nticks: 7,
    ...(log && high > 6 * low && high < 1e6 * low ? { dtick: high > 150 * low ? 1 : "D2" } : {}),
  };
}

function showTip(point, scale, event) {
  const { row, curve } = point;
  const value = curve.form === "bars" ? point.y - point.lo : point.y;
  const lines = [point.mark ?? "", text(column.message, row)];
  if (!point.mark) lines[0] = `${point.name || scale.label}: ${written(value, scale.unit)}`;
  if (point.hi) lines.splice(1, 0, `95% interval: ${written(point.lo, scale.unit)} to ${written(point.hi, scale.unit)}`);
  const facts = ["time_s", "total_s", "batch", "copy_pct", "error", "notes"].map((name) => column[name])
    .filter((one) => text(one, row)).map((one) => `${one.title}: ${text(one, row)}`);
  const tip = find("#tip");
  tip.replaceChildren(
    element("b", "", text(column.shape, row) ? `${text(data.series, row)} at ${text(column.shape, row)}` : curve.label),
    ...lines.filter(Boolean).map((line) => element("div", "", line)),
    ...facts.map((line) => element("div", "quiet", line)));
  tip.hidden = false;
  tip.style.borderColor = curve.colour;
  const { clientX, clientY } = event.changedTouches?.[0] ?? event;
  tip.style.left = `${Math.max(4, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

// `zoom` is four numbers, or null for all. `onZoom` gets the same.
function drawPanel(box, panel, scale, curves, together, zoom, onZoom) {
  const whole = [panel.x.low, panel.x.high].map(panel.x.log ? Math.log10 : Number);
  const shared = (label) => ({
    title: { text: typeset(label), standoff: 5 }, ticklabelstandoff: 4, zeroline: false,
    gridcolor: css("--line"), linecolor: css("--quiet"), minorloglabels: "complete",
  });
  const yaxis = { ...shared(scale.label), ...vertical(scale, curves, together) };
  const ranges = zoom ?? [...whole, ...yaxis.range];
  // The margins are set here, as Plotly would draw everything twice to find them.
  const [xaxis, ticksHeight] = horizontal(panel.x, ranges.slice(0, 2), box.clientWidth - 84);
  const dense = count(curves) > DENSE;
  const drawn = traces(dense ? thinned(curves, [panel.x.log, yaxis.type === "log"], ranges, box) : curves, dense);
  Plotly.newPlot(box, drawn.map(({ cases, ...trace }) => trace), {
    width: box.clientWidth, height: box.clientHeight, margin: { l: 70, r: 14, t: 6, b: 32 + ticksHeight },
    paper_bgcolor: "transparent", plot_bgcolor: "transparent", showlegend: false, barmode: "overlay",
    font: { family: css("font-family"), size: 11, color: css("--text") },
    hovermode: "closest", dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    xaxis: { ...shared(panel.x.label), ...xaxis },
    yaxis: { ...yaxis, range: ranges.slice(2) },
    shapes: panel.events.map(([x]) => ({
      type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, layer: "below", line: { color: css("--quiet"), width: 1, dash: "dot" },
    })),
    annotations: panel.events.map(([x, label]) => ({
      x, yref: "paper", y: 1, text: typeset(label), textangle: -90, xanchor: "right", yanchor: "top", showarrow: false,
    })),
    yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true },
  }, { displayModeBar: false, showTips: false, doubleClick: false });
  const show = ({ points: [point], event }) => showTip(drawn[point.curveNumber].cases[point.pointNumber], scale, event);
  box.on("plotly_hover", show);
  box.on("plotly_click", show);
  box.on("plotly_unhover", () => { find("#tip").hidden = true; });
  box.on("plotly_doubleclick", () => onZoom(null));
  box.on("plotly_relayout", () => onZoom([...box.layout.xaxis.range, ...box.layout.yaxis.range]));
}

function legendButton(curve, view, onToggle) {
  const glyph = curve.form === "bars" ? "█" : curve.form === "guide" ? "" : pick(GLYPHS, curve.marker)[+(curve.fill % 3 > 0)];
  const sample = element("i", curve.form === "bars" ? "" : pick(["solid", "dashed", "dotted", "dashed"], curve.dash), glyph);
  sample.style.color = curve.colour;
  sample.ariaHidden = true;
  const button = element("button", "", sample, curve.label);
  button.type = "button";
  button.ariaPressed = !view.hidden.has(curve.label);
  button.onclick = () => onToggle(curve.label);
  return button;
}
