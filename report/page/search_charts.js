// The charts of one device's search on one shape.

function drawProgress({ add, leaveOut }, { steps, problem }) {
  if (steps.length < 2) return leaveOut("the best so far against tuning time", `${runFor(problem)} --budget 60s`);
  const measure = measureOf(problem);
  const points = steps.map(([x, ms, variant]) => ({ x, y: measure.of(ms), name: variants[variant].name }));
  const marks = [...grouped(points, (point) => point.name)].map(([name, group]) => series(name, styleOf(name), group));
  const line = series("best so far", { colour: GREYS[1], mark: "line" }, points, { showLine: true, stepped: true, pointRadius: 0 });
  drawChart(add, "Best so far", "As first measured. A sweep's shapes share the tuning time.", {
    datasets: [...marks, line],
    x: axis("Tuning time (s)", { beginAtZero: true }),
    y: axis(`${measure.title} (${measure.unit})`, { beginAtZero: true }),
  });
}

function drawEffects({ add }, { variant, effects, tried }) {
  const ranked = Object.entries(effects).sort((first, second) => second[1] - first[1]).slice(0, 14);
  drawChart(add, `Which parameters of ${variant.name} matter`, `Each alone, over ${tried} configurations that the search chose.`, {
    type: "bar",
    indexAxis: "y",
    legend: false,
    labels: ranked.map(([name]) => name),
    datasets: [{ label: "explains, %", data: ranked.map(([, share]) => share), backgroundColor: styleOf(variant.name).colour, maxBarThickness: 28 }],
    x: axis("Variance in log time that it explains (%)", { min: 0, max: 100 }),
    y: axis("Parameter", { ticks: { autoSkip: false } }),
  });
}

function drawHeatMap({ add }, { variant, workGroups: { widths, heights, cells } }, problem) {
  const measure = measureOf(problem);
  const results = new Map(cells.map(([x, y, result]) => [`${x} ${y}`, result]));
  const fastest = Math.min(...cells.map(([, , result]) => result).filter(Number.isFinite));

  function cell(x, y) {
    const result = results.get(`${x} ${y}`);
    if (result === undefined) return element("td", { className: "untried", title: "untried" }, "·");
    if (typeof result === "string") return element("td", { className: "failed" }, `✕ ${result}`);
    const made = element("td", {}, digits(measure.of(result)));
    const lightness = 96 - 68 * (fastest / result) ** 2;
    made.style.background = `hsl(215 15% ${lightness}%)`;
    made.style.color = lightness < 48 ? "#fff" : "#000";
    return made;
  }

  const heading = element("tr", {}, element("th", {}, "WG_Y \\ WG_X"), ...widths.map((x) => element("th", { scope: "col" }, `${x}`)));
  const lines = heights.map((y) => element("tr", {}, element("th", { scope: "row" }, `${y}`), ...widths.map((x) => cell(x, y))));
  const remark = `Best ${measure.unit} for each size in work-items; darker is faster. ✕ failed, · untried.`;
  add(element("figure", {},
    element("figcaption", {}, "Work-groups of ", variantLabel(variant.name), note(remark)),
    element("div", { className: "scroll", tabIndex: 0 }, element("table", { className: "heat" }, element("thead", {}, heading), element("tbody", {}, ...lines)))));
}

function drawSearch(search) {
  const place = section("search");
  if (!search) return place.leaveOut("the charts of a search", "gemmtune run --size 1024 --budget 60s");
  const spaces = search.spaces.map(linked).filter((space) => [space.variant.name, ""].includes(chosen("variant")));
  const modelled = spaces.filter((space) => space.effects);
  const mapped = spaces.filter((space) => space.workGroups);
  const run = runFor(search.problem);
  drawProgress(place, search);
  for (const space of modelled) drawEffects(place, space);
  for (const space of mapped) drawHeatMap(place, space, search.problem);
  if (modelled.length === 0) place.leaveOut("which parameters matter", `${run} --evals 50`);
  if (mapped.length === 0 && !search.problem.family) place.leaveOut("a work-group heat map", `${run} --variant naive --strategy exhaustive`);
}
