// The cases: their cells as text, and the table.
const data = JSON.parse(document.getElementById("data").textContent);
const column = Object.fromEntries(data.columns.map((one) => [one.name, one]));
const everyRow = data.problems.map((_, row) => row);
const FAILURES = ["wrong", "error", "timeout", "crashed"];
const find = (selector) => document.querySelector(selector);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function figure(value) {
  if (value !== 0 && value < 1e-3) return value.toExponential(1);
  return value >= 99.95 ? Math.round(value).toLocaleString("en") : value.toPrecision(3);
}

function prefixed(value, unit) {
  const prefixes = [["T", 1e12], ["G", 1e9], ["M", 1e6], ["k", 1e3], ["", 1], ["m", 1e-3], ["µ", 1e-6]];
  const usable = unit ? prefixes.slice(4) : prefixes;
  const [prefix, size] = usable.find(([, size]) => value >= 0.9995 * size) ?? ["n", 1e-9];
  return `${figure(value / size)} ${prefix}${unit}`;
}

function written(value, kind) {
  if (value === null) return "";
  if (kind === "s" || kind === "J") return prefixed(value, kind);
  if (kind === "x" || kind === "%") return figure(value) + kind;
  if (kind === "prefixed") return prefixed(value, "");
  return kind === "whole" ? value.toFixed(0) : figure(value);
}

const text = (one, row) => (one.texts ? one.texts[one.values[row]] : written(one.values[row], one.kind));
const lengths = (shape) => shape.split("x").map(Number);
const points = (shape) => lengths(shape).reduce((all, n) => all * n, 1);

// What every case shares is said once, above the table.
const filled = data.columns.filter((one) => everyRow.some((row) => text(one, row)));
const constant = filled.filter(
  (one) => one.kind === "text" && one.texts.length === 1 && !["backend", "status"].includes(one.name));
const shownColumns = filled.filter((one) => !constant.includes(one));

function sorted(rows, order) {
  const by = column[order.replace(/^-/, "")];
  if (!by?.values) return rows;
  const sign = order.startsWith("-") ? -1 : 1;
  const natural = new Intl.Collator("en", { numeric: true });
  const keys = everyRow.map((row) => {
    if (!by.texts) return by.values[row];
    return text(by, row) && by.kind === "shape" ? points(text(by, row)) : text(by, row) || null;
  });
  return [...rows].sort((left, right) => {
    const [a, b] = [keys[left], keys[right]];
    if (a === null || b === null) return (a === null) - (b === null); // empty cells go last
    return sign * (by.kind === "text" ? natural.compare(a, b) : a - b);
  });
}

function tableRow(row) {
  const tr = element("tr", FAILURES.includes(text(column.status, row)) && "failed");
  for (const one of shownColumns) {
    const cell = text(one, row);
    tr.append(element("td", one.texts ? cell.length > 24 && "long" : "number", cell));
  }
  return tr;
}

function drawTable(rows, order, limit) {
  find("#cases tbody").replaceChildren(...sorted(rows, order).slice(0, limit).map(tableRow));
  find("#more").hidden = rows.length <= limit;
  const cut = rows.length > limit ? `, first ${limit} shown` : "";
  find("#count").value = `${rows.length} of ${everyRow.length}${cut}`;
  shownColumns.forEach((one, at) => {
    const direction = order === one.name ? "ascending" : order === `-${one.name}` ? "descending" : "none";
    find("#cases thead tr").children[at].setAttribute("aria-sort", direction);
  });
}
