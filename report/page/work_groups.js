// One shape's results by work-group size: variants side by side in a bar chart and a table, and a heat map for each.

/** @typedef {{variant: Variant, cells: Map<string, WorkGroupCell>, workGroups: WorkGroups}} Study */

/** @param {WorkGroupCell} cell */
const groupName = ([x, y]) => `${x}×${y}`;
/**
 * The cell's time, or 0 if it failed or was not tried.
 * @param {WorkGroupCell | undefined} cell
 */
const timeOf = (cell) => (typeof cell?.[2] === "number" ? cell[2] : 0);

/**
 * Whether the search was mostly about work-groups.
 * @param {Search} search
 */
const isStudy = ({ spaces }) => spaces.reduce((lead, { workGroups, tried }) => lead + (workGroups ? tried : -tried), 0) > 0;

/** @param {Section} place @param {Search} search @param {Study[]} studies @param {WorkGroupCell[]} sizes @param {Leader[]} libraries */
function drawWorkGroupBars(place, search, studies, sizes, libraries) {
  const MOST_SIZES = 8;
  const { title, unit, of } = measureOf(search.problem);
  /**
   * Sizes that many variants have tried, and then square ones, are the best to compare.
   * @param {WorkGroupCell} size
   */
  const merit = (size) => 2 * studies.filter(({ cells }) => cells.has(groupName(size))).length + Number(size[0] === size[1]);
  const kept = [...sizes].sort((first, second) => merit(second) - merit(first)).slice(0, MOST_SIZES);
  const labels = sizes.filter((size) => kept.includes(size)).map(groupName);
  /** @type {Dataset[]} */
  const datasets = studies.map(({ variant: { name }, cells }) => ({
    label: name,
    backgroundColor: styleOf(name).colour,
    pointStyle: "rect",
    data: labels.map((x) => {
      const ms = timeOf(cells.get(x));
      return ms ? { x, y: of(ms), text: digits(of(ms)), tip: `${name}, ${x} on ${shapeName(search.problem)}: ${duration(ms)}` } : { x, y: null };
    }),
  }));
  // A library far above the bars would flatten them, so it is only named.
  const reach = 2 * Math.max(...datasets.flatMap(({ data }) => data.map(({ y }) => Number(y))));
  for (const { variant, ms } of libraries.filter((row) => of(row.ms) <= reach)) {
    const line = labels.map((x) => ({ x, y: of(ms) }));
    datasets.push(series(variantName(variant), { ...styleOf(variant.name), mark: "line" }, line, { type: "line", order: -1, pointRadius: 0, borderDash: [6, 4] }));
  }
  const remark = [
    "The best configuration of each size.",
    labels.length < sizes.length && `The table has all ${sizes.length} sizes.`,
    ...libraries.map(({ variant, ms }) => `${variantName(variant)}: ${digits(of(ms))} ${unit}.`),
  ].filter(Boolean).join(" ");
  drawChart(place, { title: "Variant against work-group", subject: searchTitle(search), remark }, {
    type: "bar", labels, datasets, x: axis("Work-group (WG_X × WG_Y)", { grid: { display: false }, ticks: { autoSkip: false } }), y: axis(`${title} (${unit})`, { grace: "5%" }),
  });
}

/** @param {Problem} problem @param {Study[]} studies @param {WorkGroupCell[]} sizes @param {Leader[]} libraries */
function workGroupTable(problem, studies, sizes, libraries) {
  const { title, unit, of } = measureOf(problem);
  /** @param {number} ms @param {string} stage */
  const figures = (ms, stage) => [digits(of(ms)), note(`${duration(ms)}, ${stage}`)];
  /** @param {Study} study @param {WorkGroupCell} size */
  const cellOf = ({ cells }, size) => {
    const cell = cells.get(groupName(size));
    const ms = timeOf(cell);
    const isBest = ms > 0 && [...cells.values()].every((other) => !timeOf(other) || timeOf(other) >= ms);
    return element("td", { className: isBest ? "number best" : "number" }, ...(!cell ? [] : ms ? figures(ms, cell[3]) : [note(String(cell[2]))]));
  };
  const head = element("tr", {}, element("th", { scope: "col" }, "Work-group"), ...studies.map(({ variant }) => element("th", { scope: "col", className: "number" }, variantLabel(variant))));
  const lines = [
    ...sizes.map((size) => element("tr", {}, element("th", { scope: "row" }, groupName(size)), ...studies.map((study) => cellOf(study, size)))),
    ...libraries.map(({ variant, ms, stage }) =>
      element("tr", {}, element("th", { scope: "row" }, variantLabel(variant)), element("td", { className: "library", colSpan: studies.length }, ...figures(ms, stage)))),
  ];
  return element("div", { className: "study" },
    element("b", {}, `${title} in ${unit}`), note("Each variant's best is bold. Below it are the time and the stage that measured it."),
    element("div", { className: "scroll" }, element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines))));
}

/** @param {Search} search @param {Study} study @param {number} fastest The time that has the darkest colour. */
function heatMap(search, { variant, cells, workGroups: { widths, heights } }, fastest) {
  const { unit, of } = measureOf(search.problem);
  const grid = heights.map((y) => widths.map((x) => {
    const cell = cells.get(`${x}×${y}`);
    const ms = timeOf(cell);
    const lightness = 96 - (ms && (68 * fastest) / ms);
    const result = !cell ? "untried" : ms ? `${duration(ms)} in the ${cell[3]}` : cell[2];
    return {
      x: `${x}`, y: `${y}`, ms, cell,
      text: !cell ? "·" : ms ? digits(of(ms)) : "✕",
      tip: `${x}×${y} on ${shapeName(search.problem)}: ${result}`,
      colour: `hsl(212, ${ms ? 60 : 0}%, ${lightness}%)`,
      ink: lightness < 52 ? "#fff" : "#000",
    };
  }));
  const lines = grid.map((points) => element("tr", {}, element("th", { scope: "row" }, points[0].y), ...points.map(({ cell, ms, text, tip, colour, ink }) => {
    const made = element("td", { className: !cell ? "untried" : ms ? "" : "failed", title: tip }, text);
    if (ms) Object.assign(made.style, { background: colour, color: ink });
    return made;
  })));
  const head = element("tr", {}, element("th", {}, "Y \\ X"), ...widths.map((x) => element("th", { scope: "col" }, `${x}`)));
  /** @param {string} name @param {number[]} sides */
  const sideAxis = (name, sides) => axis(name, { type: "category", labels: sides.map(String), offset: true, grid: { display: false } });
  const squares = { label: unit, data: grid.flat(), backgroundColor: grid.flat().map(({ colour }) => colour), pointStyle: "rect", pointRadius: 38, borderWidth: 0 };
  return figure(
    { title: `Work-groups of ${variant.name}`, subject: searchTitle(search), remark: `${unit}. Darker is faster, on one scale for all variants. ✕\u00a0failed, ·\u00a0untried.` },
    { datasets: [squares], x: sideAxis("WG_X", widths), y: sideAxis("WG_Y", heights), legend: false, rows: 1.8 * heights.length },
    element("div", { className: "scroll" }, element("table", { className: "heat" }, element("thead", {}, head), element("tbody", {}, ...lines))),
  );
}

/** @param {Section} place @param {Search} search @param {Space[]} spaces */
function drawWorkGroups(place, search, spaces) {
  /** @type {Study[]} */
  const studies = spaces.flatMap(({ variant, workGroups }) =>
    (workGroups ? [{ variant, workGroups, cells: new Map(workGroups.cells.map((cell) => [groupName(cell), cell])) }] : []));
  const all = studies.flatMap(({ workGroups }) => workGroups.cells);
  if (!all.some(timeOf)) return;
  const sizes = [...grouped(all, groupName).values()].map(([first]) => first).sort(([x1, y1], [x2, y2]) => x1 * y1 - x2 * y2 || x1 - x2);
  const libraries = leadersBeside(search.device).filter(({ problem, variant }) =>
    problem === search.problem && !variant.isKernel && !studies.some((study) => study.variant === variant));
  drawWorkGroupBars(place, search, studies, sizes, libraries);
  place.add(workGroupTable(search.problem, studies, sizes, libraries));

  const fastest = Math.min(...search.spaces.flatMap(({ workGroups }) => workGroups?.cells.map(timeOf) ?? []).filter(Boolean));
  // A few sizes, or square ones alone, would leave a map nearly empty.
  const maps = studies.filter(({ workGroups: { cells } }) => cells.length > 3 && cells.some(([x, y]) => x !== y));
  if (maps.length > 0) place.add(element("div", { className: "wide maps" }, ...maps.map((study) => heatMap(search, study, fastest))));
}
