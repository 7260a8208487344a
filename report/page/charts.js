// The charts across the shapes of one device and precision. Each takes its rows of the best table.

/** @param {Subject} subject */
const groupTitle = ({ device, problem }) => `${device.label}, ${kindOf(problem)}`;
/** @param {Leader} row */
const leaderTip = (row) => `${variantName(row.variant)}, ${shapeName(row.problem)}: ${duration(row.ms)} in the ${row.stage}${row.stale ? " (stale)" : ""}`;

const SIZE_AXIS = "Size (side of a square with as much work)";
/** @param {Problem} problem */
const squareSide = (problem) => Math.cbrt(problem.flops / 2);

/**
 * A line between unlike shapes would suggest a trend that is not there.
 * @param {Problem[]} shapes
 */
const areSquares = (shapes) => shapes.every(({ m, n, k }) => m === n && n === k) && new Set(shapes.map(squareSide)).size === shapes.length;

/**
 * A series for each variant among the rows.
 * @param {Leader[]} rows @param {(row: Leader) => Point} place @param {boolean} joined
 */
function byVariant(rows, place, joined = false) {
  return [...grouped(rows, (row) => row.variant.name)].map(([name, group]) => {
    const points = thinned(group, MOST_POINTS).map((row) => ({ ...place(row), tip: leaderTip(row) }));
    return series(variantName(group[0].variant), styleOf(name), points, { showLine: joined && areSquares(group.map((row) => row.problem)) });
  });
}

/**
 * Each variant's best on one shape.
 * @param {Section} place @param {Leader[]} rows
 */
function drawVariants(place, rows) {
  const { device, problem } = rows[0];
  const { title, unit, of } = measureOf(problem);
  const bars = [...rows].sort((first, second) => first.ms - second.ms).map((row) =>
    ({ label: variantName(row.variant), value: of(row.ms), colour: styleOf(row.variant.name).colour, text: digits(of(row.ms)), tip: leaderTip(row) }));
  const remark = `Its best configuration on ${shapeName(problem)}.`;
  drawChart(place, { title: `${title} of each variant`, subject: device.label, remark }, barPlot(`${title} (${unit})`, bars));
}

/**
 * A mark for each group in a line for each shape.
 * @param {Problem[]} shapes @param {Dataset[]} datasets @returns {Plot}
 */
function dotPlot(shapes, datasets) {
  const { title, unit } = measureOf(shapes[0]);
  return { indexAxis: "y", datasets, x: logAxis(`${title} (${unit})`), y: listAxis(shapes.map(({ label }) => label)), rows: shapes.length + 1 };
}

/** @param {Problem[]} shapes @param {Leader} row @returns {Point} */
const dotOf = (shapes, row) => ({ x: measureOf(row.problem).of(row.ms), y: shapes.indexOf(row.problem) });

/** @param {Section} place @param {Leader[]} rows */
function drawSpeeds(place, rows) {
  const { device, problem } = rows[0];
  const own = new Set(rows.map((row) => row.problem));
  const variant = chosen("variant");
  const all = leadersBeside(device).filter((row) => own.has(row.problem) && (!variant || row.variant.name === variant));
  if (own.size === 1) return drawVariants(place, all);
  const caption = { subject: groupTitle(rows[0]), remark: "Each variant's best configuration." };
  if (problem.family) {
    const shapes = thinned([...own], 12);
    const datasets = byVariant(all.filter((row) => shapes.includes(row.problem)), (row) => dotOf(shapes, row));
    return drawChart(place, { ...caption, title: `${measureOf(problem).title} for each size` }, dotPlot(shapes, datasets));
  }
  drawChart(place, { ...caption, title: "Speed against size" }, {
    datasets: byVariant(all, (row) => ({ x: squareSide(row.problem), y: row.gflops }), true),
    x: logAxis(SIZE_AXIS),
    y: logAxis("Speed (GFLOP/s)"),
  });
}

/** @param {Section} place @param {Leader[]} rows */
function drawWinners(place, rows) {
  if (chosen("variant") || raw.onlyVariants.length === 1) return;
  if (rows.length < 2) return place.leaveOut("which variant wins where", `gemmtune run --m 1024 --n '1..1024*4' --k 1024 --precision ${rows[0].problem.precision}`);
  drawChart(place, { title: "Which variant wins where", subject: groupTitle(rows[0]), remark: "Thin shapes are on the left, and large ones at the top." }, {
    datasets: byVariant(rows, ({ problem }) => ({ x: Math.min(problem.m, problem.n), y: problem.flops / 1e9 })),
    x: logAxis("Shorter side of C (elements)"),
    y: logAxis("Work (GFLOP)"),
  });
}

/** @param {Section} place @param {Leader[]} rows */
function drawRoofline(place, rows) {
  const { device, problem } = rows[0];
  const peak = device.peaks[problem.precision];
  if (!device.bandwidth && device.type !== "host") place.leaveOut("a roofline and the share of the peak", "gemmtune probe");
  if (!peak || !device.bandwidth) return;
  /** @param {Leader} row */
  const intensity = (row) => row.problem.flops / row.problem.bytes;
  const ridge = peak / device.bandwidth;
  const all = [ridge / 2, 2 * ridge, ...thinned(rows, MOST_POINTS).map(intensity)];
  const roof = [Math.min(...all), ridge, Math.max(...all)].map((x) => ({ x, y: Math.min(peak, x * device.bandwidth) }));
  const remark = `The roof is ${digits(device.bandwidth)} GB/s and ${digits(peak)} GFLOP/s, as probed. Data that fits in a cache can pass it.`;
  drawChart(place, { title: "Roofline", subject: groupTitle(rows[0]), remark }, {
    datasets: [
      ...byVariant(rows, (row) => ({ x: intensity(row), y: row.gflops })),
      series("roof", { colour: GREY, mark: "line" }, roof, { showLine: true, pointRadius: 0 }),
    ],
    x: logAxis("Intensity (FLOP for each byte)"),
    y: logAxis("Speed (GFLOP/s)"),
  });
}

/** @param {Section} place @param {Leader[]} rows */
function drawCrossover(place, rows) {
  const { device, problem } = rows[0];
  if (chosen("variant") || device.type === "host") return;
  const found = crossovers.filter((one) => devices[one.device] === device && one.precision === problem.precision);
  if (found.length === 0 || found[0].points.length < 2) return place.leaveOut("the host against the device", `gemmtune crossover --precision ${problem.precision}`);
  /** @param {CrossoverPoint} point */
  const pointOf = ([shape, ours, hosts]) =>
    ({ x: squareSide(problems[shape]), y: hosts / ours, tip: `${shapeName(problems[shape])}: ${duration(ours)}, and ${duration(hosts)} on the host` });
  const datasets = found.flatMap(({ withTransfers, points, others }) => {
    const name = withTransfers ? "with transfers" : "resident data";
    const style = { colour: GREY, mark: withTransfers ? "triangle" : "circle" };
    const line = { showLine: areSquares(points.map(([shape]) => problems[shape])) };
    if (others.length === 0) return [series(name, style, points.map(pointOf), line)];
    return [
      series(`squares, ${name}`, style, points.map(pointOf), line),
      series(`others, ${name}`, style, others.map(pointOf), { backgroundColor: "transparent", borderWidth: 1 }),
    ];
  });
  const sides = datasets.flatMap(({ data }) => data.map(({ x }) => Number(x)));
  const level = [Math.min(...sides), Math.max(...sides)].map((x) => ({ x, y: 1 }));
  datasets.push(series("the host", { colour: GREY, mark: "line" }, level, { showLine: true, pointRadius: 0, borderDash: [6, 4] }));
  drawChart(place, { title: "Host against device", subject: groupTitle(rows[0]), remark: found.map((one) => one.answer).join(" ") },
    { datasets, x: logAxis(SIZE_AXIS), y: logAxis("Speed of the device (× the host's)") });
}

/**
 * The host has its own chart.
 * @param {Section} place @param {Leader[]} rows
 */
function drawDevices(place, rows) {
  const shapes = thinned([...rows].sort((first, second) => first.problem.flops - second.problem.flops), 8).map((row) => row.problem);
  const variant = chosen("variant");
  const all = leaders.filter((row) => row.device.type !== "host" && (variant ? row.variant.name === variant : row.wins) && shapes.includes(row.problem));
  const byDevice = [...grouped(all, (row) => row.device)];
  if (byDevice.length < 2) return;
  const datasets = byDevice.slice(0, MARKS.length).map(([device, group], i) => {
    const points = group.map((row) => ({ ...dotOf(shapes, row), tip: `${device.label}: ${leaderTip(row)}` }));
    return series(device.label, { colour: GREY, mark: MARKS[i] }, points, { pointRadius: 6, backgroundColor: i % 2 ? "transparent" : GREY });
  });
  const remark = `Each device's best${shapes.length < rows.length || byDevice.length > MARKS.length ? ", for a selection; best.csv has all" : ""}.`;
  drawChart(place, { title: "Devices side by side", subject: kindOf(shapes[0]), remark }, dotPlot(shapes, datasets));
}

/**
 * Time against energy, for the shapes that use the most.
 * @param {Section} place @param {Leader[]} rows
 */
function drawEnergy(place, rows) {
  const MOST_SHAPES = 4;
  const own = new Set(rows.map((row) => row.problem));
  const variant = chosen("variant");
  const known = energies.filter((one) => one.device === rows[0].device && own.has(one.problem));
  const shapes = [...grouped(known, (one) => one.problem).values()]
    .sort(([first], [second]) => second.joules * second.problem.weight - first.joules * first.problem.weight);
  for (const all of shapes.slice(0, MOST_SHAPES)) {
    /** @param {typeof all[0]} one @returns {Point} */
    const point = (one) => ({
      x: one.ms, y: one.joules,
      tip: `${variantName(one.variant)} ${one.parameters}: ${duration(one.ms)}, ${digits(one.joules)} J at ${digits(one.watts)} W`,
    });
    const shown = all.filter((one) => !variant || one.variant.name === variant);
    const subject = `${rows[0].device.label}, ${shapeName(all[0].problem)}`;
    const remark = "The line joins the candidates that no other beats in both time and energy.";
    drawChart(place, { title: "Energy against time", subject, remark }, {
      datasets: [
        ...[...grouped(shown, (one) => one.variant.name)].map(([name, group]) => series(variantName(group[0].variant), styleOf(name), group.map(point))),
        series("Pareto front", { colour: GREY, mark: "circle" }, all.filter((one) => one.onFront).map(point),
          { showLine: true, pointRadius: 8, backgroundColor: "transparent" }),
      ],
      x: axis("Time of a call (ms)", { grace: "10%" }),
      y: axis("Energy of a call (J)", { grace: "10%" }),
    });
  }
}

/** @param {Leader[]} rows */
function drawCharts(rows) {
  const place = section("charts");
  if (rows.length === 0) return;
  const { family, flops, bytes } = rows[0].problem;
  drawSpeeds(place, rows);
  if (!family) drawWinners(place, rows);
  if (flops * bytes > 0) drawRoofline(place, rows);
  drawEnergy(place, rows);
  if (!family) drawCrossover(place, rows);
  drawDevices(place, rows);
}
