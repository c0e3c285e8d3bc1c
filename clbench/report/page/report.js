"use strict";
// Cells are set through textContent only, so users' text never becomes markup.
(() => {
  const PAGE = 500; // rows in the document at first: ten thousand would make typing lag
  const FAILURES = ["wrong", "error", "timeout", "crashed"];
  const { count, columns, shared } = JSON.parse(document.getElementById("data").textContent);
  const [filter, counter, more] = ["filter", "count", "more"].map((id) => document.getElementById(id));
  const status = columns.find((column) => column.title === "status");

  const figure = (value) => (value >= 99.95 ? value.toFixed(0) : value.toPrecision(3));
  const writers = {
    whole: (value) => value.toFixed(0),
    figure,
    exponent: (value) => value.toExponential(1),
    seconds(value) {
      const units = [["s", 1], ["ms", 1e-3], ["\u00b5s", 1e-6]];
      const [unit, size] = units.find(([, size]) => value >= 0.9995 * size) ?? ["ns", 1e-9];
      return figure(value / size) + " " + unit;
    },
  };

  function text(column, row) {
    const value = column.values[row];
    if (column.texts) return column.texts[value];
    return value === null ? "" : writers[column.kind](value);
  }

  function sortKey(column, row) {
    if (!column.texts) return column.values[row];
    const value = text(column, row);
    if (value === "") return null;
    return column.kind === "shape" ? value.split("x").reduce((all, n) => all * n, 1) : value;
  }

  const order = Array.from({ length: count }, (_, row) => row);
  const searched = columns.filter((column) => column.texts);
  const haystacks = order.map((row) =>
    [...shared, ...searched.map((column) => text(column, row))].join(" ").toLowerCase());
  let limit = PAGE;

  function line(row) {
    const tr = document.createElement("tr");
    tr.classList.toggle("failed", FAILURES.includes(text(status, row)));
    for (const column of columns) {
      const td = tr.insertCell();
      td.textContent = text(column, row);
      td.classList.toggle("number", !column.texts);
      td.classList.toggle("long", td.textContent.length > 16); // only these may wrap on paper
    }
    return tr;
  }

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const kept = order.filter((row) => words.every((word) => haystacks[row].includes(word)));
    document.querySelector("#cases tbody").replaceChildren(...kept.slice(0, limit).map(line));
    more.hidden = kept.length <= limit;
    counter.value = kept.length + " of " + count + (more.hidden ? "" : ", first " + limit + " shown");
  }

  function sortBy(column, th) {
    const sign = th.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of th.parentNode.children) other.removeAttribute("aria-sort");
    th.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keys = column.values.map((_, row) => sortKey(column, row));
    const natural = new Intl.Collator("en", { numeric: true });
    order.sort((left, right) => {
      const [a, b] = [keys[left], keys[right]];
      if (a === null || b === null) return (a === null) - (b === null); // empty cells go last
      return sign * (column.kind === "text" ? natural.compare(a, b) : a - b);
    });
    draw();
  }

  for (const column of columns) {
    const th = document.querySelector("#cases thead tr").appendChild(document.createElement("th"));
    const button = th.appendChild(document.createElement("button"));
    button.textContent = column.title;
    th.scope = "col";
    th.classList.toggle("number", !column.texts);
    th.addEventListener("click", () => sortBy(column, th));
  }
  filter.addEventListener("input", () => { limit = PAGE; draw(); });
  more.addEventListener("click", () => { limit *= 2; draw(); });
  draw();
})();
