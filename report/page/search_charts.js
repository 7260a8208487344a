// The charts of one device's search on one shape.

/** @param {Subject} search */
const searchTitle = ({ device, problem }) => `${device.label}, ${shapeName(problem)}`;

/** @param {Section} place @param {Search} search */
function drawProgress(place, search) {
  const { steps, problem } = search;
  if (steps.length < 2) return place.leaveOut("the best so far against tuning time", `${runFor(problem)} --budget 60s`);
  const measure = measureOf(problem);
  const points = steps.map(([x, ms, variant]) => {
    const { name } = variants[variant];
    return { x, y: measure.of(ms), name, tip: `${name}, ${shapeName(problem)}: ${duration(ms)} after ${digits(x)} s` };
  });
  const marks = [...grouped(points, (point) => point.name)].map(([name, group]) => series(name, styleOf(name), group));
  const line = series("best so far", { colour: GREY, mark: "line" }, points.map(({ x, y }) => ({ x, y })), { showLine: true, stepped: true, pointRadius: 0 });
  const remark = "The search's own times; the final measures the best again. A sweep's shapes share the tuning time.";
  drawChart(place, { title: "Best so far", subject: searchTitle(search), remark }, {
    datasets: [...marks, line],
    x: axis("Tuning time (s)", { beginAtZero: true }),
    y: axis(`${measure.title} (${measure.unit})`, { beginAtZero: true }),
  });
}

/** @param {Section} place @param {Search} search @param {Space} space */
function drawEffects(place, search, { variant: { name }, effects = {}, tried }) {
  const MOST_PARAMETERS = 10;
  const ranked = Object.entries(effects).sort((first, second) => second[1] - first[1]).slice(0, MOST_PARAMETERS);
  const bars = ranked.map(([label, value]) =>
    ({ label, value, colour: styleOf(name).colour, text: `${value}%`, tip: `${label} explains ${value}% on ${shapeName(search.problem)}` }));
  const remark = `Each on its own, over the ${tried} configurations that were tried.`;
  drawChart(place, { title: `Which parameters of ${name} matter`, subject: searchTitle(search), remark },
    barPlot("Variance in log time explained (%)", bars, { min: 0, max: 115, ticks: { stepSize: 25, includeBounds: false } }));
}

/** @param {Search | undefined} search */
function drawSearch(search) {
  const place = section("search");
  if (!search) return;
  const spaces = search.spaces.filter((space) => admits("variant", space.variant.name));
  const modelled = spaces.filter((space) => Object.keys(space.effects ?? {}).length > 0);
  const run = runFor(search.problem);
  if (isStudy(search)) drawWorkGroups(place, search, spaces);
  drawProgress(place, search);
  for (const space of modelled) drawEffects(place, search, space);
  if (!isStudy(search)) drawWorkGroups(place, search, spaces);
  if (modelled.length === 0) place.leaveOut("which parameters matter", `${run} --evals 50`);
  if (!spaces.some((space) => space.workGroups) && !search.problem.family) place.leaveOut("a study of work-groups", `${run} --variant naive --strategy exhaustive`);
}
