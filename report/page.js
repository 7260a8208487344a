"use strict";

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const best = read("best-data");
const leaders = read("leaders-data");

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];
const MARKS = ["circle", "rect", "triangle", "rectRot"];
const variants = [...new Set(leaders.map((row) => row.variant))].sort();

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const digits = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const factor = (value) => (value === null ? "" : `${digits(value)}×`);

function shape(row) {
  const parts = [`${row.m}×${row.n}×${row.k}`, row.precision];
  if (row.trans_a + row.trans_b !== "NN") parts.push(row.trans_a + row.trans_b);
  if (row.layout === "col") parts.push("column-major");
  if (row.batch > 1) parts.push(`batch ${row.batch}`);
  if (row.cache === "cold") parts.push("cold");
  return parts.join(" ");
}

const COLUMNS = [
  ["Device", "", (row) => row.device],
  ["Name", "", (row) => row.name],
  ["Shape", "", shape],
  ["Variant", "", (row) => row.variant + (row.tie ? " (tie)" : "") + (row.stale ? " (stale)" : "")],
  ["GFLOP/s", "number", (row) => digits(row.gflops)],
  ["Time, ms", "number", (row) => `${digits(row.time_ms)} (${digits(row.low_ms)}–${digits(row.high_ms)})`],
  ["vs naive", "number", (row) => factor(row.vs_naive)],
  ["vs CLBlast", "number", (row) => factor(row.vs_clblast)],
  ["vs vendor", "number", (row) => factor(row.vs_vendor)],
  ["Parameters", "code", (row) => row.parameters],
];

function drawTable() {
  const table = document.getElementById("best");
  const shown = COLUMNS.filter(([, , text]) => best.some(text));
  const heading = add(add(table, "thead"), "tr");
  for (const [title, style] of shown) add(heading, "th", title, style === "number" ? style : "");
  const body = add(table, "tbody");
  for (const row of best) {
    const line = add(body, "tr");
    for (const [, style, text] of shown) add(line, "td", text(row), style);
  }
}

function series(variant, rows) {
  const place = variants.indexOf(variant);
  const points = rows
    .filter((row) => row.variant === variant)
    .map((row) => ({ x: Math.cbrt(row.m * row.n * row.k * row.batch), y: row.gflops, row }))
    .sort((first, second) => first.x - second.x);
  const colour = COLOURS[place % COLOURS.length];
  return {
    label: points[0]?.row.device === "host" ? `${variant} (host)` : variant,
    data: points,
    borderColor: colour,
    backgroundColor: colour,
    pointStyle: MARKS[place % MARKS.length],
    pointRadius: 4,
    // A line between unlike shapes would suggest a trend that is not there.
    showLine: points.every(({ x, row }, i) => row.m === row.n && row.n === row.k && x !== points[i - 1]?.x),
  };
}

function drawChart(title, rows) {
  const figure = add(document.getElementById("charts"), "figure");
  add(figure, "figcaption", title);
  const canvas = add(add(figure, "div"), "canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", `GFLOP/s against size on ${title}`);
  const axis = (text) => ({ type: "logarithmic", title: { display: true, text }, ticks: { maxTicksLimit: 9 } });
  new Chart(canvas, {
    type: "scatter",
    data: { datasets: variants.map((variant) => series(variant, rows)).filter((one) => one.data.length > 0) },
    options: {
      animation: false,
      aspectRatio: 1.5,
      scales: { x: axis("Size (elements along a side)"), y: axis("GFLOP/s") },
      plugins: {
        legend: { labels: { usePointStyle: true } },
        tooltip: { callbacks: { label: ({ raw }) => `${raw.row.variant}, ${shape(raw.row)}: ${digits(raw.y)} GFLOP/s` } },
      },
    },
  });
}

// The host's libraries are drawn beside each device, and alone only where there is no device.
function drawCharts() {
  const isHost = (row) => row.device === "host";
  for (const precision of new Set(leaders.map((row) => row.precision))) {
    const rows = leaders.filter((row) => row.precision === precision);
    const devices = new Set(rows.filter((row) => !isHost(row)).map((row) => row.device));
    for (const device of devices.size > 0 ? devices : ["host"]) {
      drawChart(`${device}, ${precision}`, rows.filter((row) => row.device === device || isHost(row)));
    }
  }
}

document.getElementById("empty").hidden = best.length > 0;
document.querySelector("main").hidden = best.length === 0;
drawTable();
drawCharts();
