// The charts across the shapes of one device and precision.

/** More points than this only slow a chart down. */
const MOST_POINTS = 400;
/** For what is no variant, so that a variant's colour means nothing else. */
const GREYS = ["#24292f", "#8c959f", "#57606a", "#c4ccd4"];

Chart.defaults.color = "#333a42";
Chart.defaults.font.family = "system-ui, sans-serif";

/** @param {string} text @param {object} more */
const axis = (text, more = {}) => ({ title: { display: true, text }, ...more });

/** Ticks at 1, 2 and 5 times a power of ten, or only at the powers over a wide range. @param {string} text */
function logAxis(text) {
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return axis(text, {
    type: "logarithmic",
    bounds: "data",
    ticks: { callback: (value) => (value < 1e6 ? digits(value) : compact.format(value)), maxRotation: 0 },
    afterDataLimits(scale) {
      scale.min /= 1.3;
      scale.max *= 1.3;
    },
    afterBuildTicks(scale) {
      const span = Math.log10(scale.max / scale.min);
      const steps = span > 3.2 ? [1] : span > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
      const powers = Array.from({ length: Math.ceil(span) + 1 }, (_, i) => 10 ** (Math.floor(Math.log10(scale.min)) + i));
      const values = powers.flatMap((power) => steps.map((step) => step * power));
      scale.ticks = values.filter((value) => value >= scale.min && value <= scale.max).map((value) => ({ value }));
    },
  });
}

/** A point's `tip` is its tooltip. @param {(node: Node) => void} add @param {string} title @param {string} remark */
function drawChart(add, title, remark, { type = "scatter", labels, datasets, x, y, legend = true, ...options }) {
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", `${title}. ${remark}`);
  add(element("figure", {}, element("figcaption", {}, title, note(remark)), element("div", { className: "plot" }, canvas)));
  const label = (item) => item.raw.tip ?? `${item.dataset.label}: ${item.formattedValue}`;
  new Chart(canvas, {
    type,
    data: { labels, datasets },
    options: {
      ...options,
      animation: false,
      maintainAspectRatio: false,
      scales: { x, y },
      plugins: { legend: { display: legend, labels: { usePointStyle: true } }, tooltip: { callbacks: { label } } },
    },
  });
}

/** @param {string} label @param {{colour: string, mark: string}} style @param {{x: number, y: number}[]} points */
function series(label, { colour, mark }, points, more = {}) {
  const data = thinned(points.sort((first, second) => first.x - second.x), MOST_POINTS);
  return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointStyle: mark, pointRadius: 4, ...more };
}

/** A series for each variant among the rows. `place` gives a row's x and y; `joined` says whether lines link them. */
function byVariant(rows, place, joined = () => false) {
  return [...grouped(rows, (row) => row.variant.name)].map(([name, group]) => {
    const points = thinned(group, MOST_POINTS).map((row) => ({
      ...place(row),
      tip: `${name}, ${row.problem.label}: ${digits(row.ms)} ms${row.stale ? " (stale)" : ""}`,
    }));
    const label = group[0].device.type === "host" ? `${name} (host)` : name;
    return series(label, styleOf(name), points, { showLine: joined(group.map((row) => row.problem)) });
  });
}

const SIZE = "Size (side of the square with as many operations)";
const sideOf = (problem) => Math.cbrt(problem.flops / 2);

/** A line between unlike shapes would suggest a trend that is not there. */
const areSquares = (shapes) => shapes.every(({ m, n, k }) => m === n && n === k) && new Set(shapes.map(sideOf)).size === shapes.length;

function drawSpeeds({ add }, rows) {
  const { device, problem } = rows[0];
  const all = leadersBeside(device).filter(
    (row) => kindOf(row.problem) === kindOf(problem) && [row.variant.name, ""].includes(chosen("variant")),
  );
  if (problem.family) {
    const shapes = thinned([...new Set(all.map((row) => row.problem))], 20);
    const { title, unit } = measureOf(problem);
    const datasets = [...grouped(all, (row) => row.variant.name)].map(([name, group]) => {
      const speed = (row) => (row ? measureOf(row.problem).of(row.ms) : null);
      return { label: name, data: shapes.map((shape) => speed(group.find((row) => row.problem === shape))), backgroundColor: styleOf(name).colour, maxBarThickness: 28 };
    });
    const labels = shapes.map((shape) => shape.label);
    return drawChart(add, `${title} for each size`, "Each variant's best configuration.", { type: "bar", indexAxis: "y", labels, datasets, x: axis(`${title} (${unit})`), y: axis("Sizes") });
  }
  drawChart(add, "Speed against size", "Each variant's best configuration.", {
    datasets: byVariant(all, (row) => ({ x: sideOf(row.problem), y: row.gflops }), areSquares),
    x: logAxis(SIZE),
    y: logAxis("Speed (GFLOP/s)"),
  });
}

function drawWinners({ add, leaveOut }, rows) {
  const winners = rows.filter((row) => row.wins);
  if (winners.length < 2) return leaveOut("which variant wins where", "gemmtune run --m 1024 --n '1..1024*4' --k 1024");
  drawChart(add, "Which variant wins where", "Thin shapes are on the left, and large ones at the top.", {
    datasets: byVariant(winners, ({ problem }) => ({ x: Math.min(problem.m, problem.n), y: problem.flops / 1e9 })),
    x: logAxis("Shorter side of C (elements)"),
    y: logAxis("Work (GFLOP)"),
  });
}

function drawRoofline({ add, leaveOut }, rows) {
  const { device, problem } = rows[0];
  const peak = device.peaks[problem.precision];
  if (!peak || !device.bandwidth) return leaveOut("a roofline and the share of peak", "gemmtune probe");
  const intensity = (row) => row.problem.flops / row.problem.bytes;
  const ridge = peak / device.bandwidth;
  const all = [ridge / 2, 2 * ridge, ...thinned(rows, MOST_POINTS).map(intensity)];
  const roof = [Math.min(...all), ridge, Math.max(...all)].map((x) => ({ x, y: Math.min(peak, x * device.bandwidth) }));
  const remark = `The roof is ${digits(device.bandwidth)} GB/s and ${digits(peak)} GFLOP/s, as probed. Data that fits in a cache can pass it.`;
  drawChart(add, "Roofline", remark, {
    datasets: [
      ...byVariant(rows, (row) => ({ x: intensity(row), y: row.gflops })),
      series("roof", { colour: GREYS[1], mark: "line" }, roof, { showLine: true, pointRadius: 0 }),
    ],
    x: logAxis("Intensity (FLOP for each byte of data)"),
    y: logAxis("Speed (GFLOP/s)"),
  });
}

function drawCrossover({ add, leaveOut }, rows) {
  const { device, problem } = rows[0];
  const found = crossovers.filter((one) => one.device === device && one.precision === problem.precision);
  if (found.length === 0 || found[0].points.length < 2) return leaveOut("the host against the device", "gemmtune crossover");
  const datasets = found.map(({ withTransfers, points, from }, i) => {
    const data = points.map(([shape, ours, hosts]) => ({
      x: sideOf(problems[shape]),
      y: hosts / ours,
      crosses: shape === from,
      tip: `${problems[shape].label}: ${digits(ours)} ms, and ${digits(hosts)} ms on the host`,
    }));
    return series(withTransfers ? "with transfers" : "resident data", { colour: GREYS[i], mark: MARKS[i] }, data, {
      showLine: areSquares(points.map(([shape]) => problems[shape])),
      pointRadius: (point) => (point.raw?.crosses ? 8 : 4),
    });
  });
  const level = [datasets[0].data[0], datasets[0].data.at(-1)].map(({ x }) => ({ x, y: 1 }));
  datasets.push(series("the host", { colour: GREYS[2], mark: "line" }, level, { showLine: true, pointRadius: 0, borderDash: [6, 4] }));
  drawChart(add, "Host against device", found.map((one) => one.answer).join(" "), {
    datasets,
    x: logAxis(SIZE),
    y: logAxis("Speed of the device (× the host's)"),
  });
}

function drawDevices({ add, leaveOut }, rows) {
  const MOST_DEVICES = 8;
  const shapes = thinned([...rows].sort((first, second) => first.problem.flops - second.problem.flops), 8).map((row) => row.problem);
  const all = leaders.filter((row) => shapes.includes(row.problem) && (chosen("variant") ? row.variant.name === chosen("variant") : row.wins));
  const byDevice = [...grouped(all, (row) => row.device)];
  if (byDevice.length < 2) return leaveOut("devices side by side", `${runFor(rows[0].problem)} --device all`);
  const datasets = byDevice.slice(0, MOST_DEVICES).map(([device, group], i) =>
    series(device.label, { colour: GREYS[i % 3], mark: MARKS[i % MARKS.length] }, [], {
      data: shapes.map((shape) => measureOf(shape).of(group.find((row) => row.problem === shape)?.ms)),
      showLine: false,
      pointRadius: 6,
    }),
  );
  const some = shapes.length < rows.length || byDevice.length > MOST_DEVICES;
  drawChart(add, "Devices side by side", `Each device's best${some ? ", for a selection; best.csv has all" : ""}.`, {
    type: "line",
    indexAxis: "y",
    labels: shapes.map((shape) => shape.label),
    datasets,
    x: logAxis(`${measureOf(shapes[0]).title} (${measureOf(shapes[0]).unit})`),
    y: axis(shapes[0].family ? "Sizes" : "Shape (m×n×k)", { offset: true }),
  });
}

/** @param {(row: any) => number} change */
function drawChangeChart(add, rows, change) {
  drawChart(add, "The largest changes", "Bars to the right are slower.", {
    type: "bar",
    indexAxis: "y",
    legend: false,
    labels: rows.map((row) => `${row.problem.label}, ${row.variant.name}`),
    datasets: [{ label: "change, %", data: rows.map((row) => 100 * change(row)), backgroundColor: rows.map((row) => styleOf(row.variant.name).colour) }],
    x: axis("Change in time (%)"),
    y: axis("Shape (m×n×k)"),
  });
}

function drawCharts(rows) {
  const place = section("charts");
  if (rows.length === 0) return;
  const { family, flops, bytes } = rows[0].problem;
  const charts = [drawSpeeds, !family && drawWinners, flops * bytes > 0 && drawRoofline, !family && drawCrossover, drawDevices];
  for (const draw of charts.filter(Boolean)) draw(place, rows);
}
