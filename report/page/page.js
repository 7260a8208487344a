// Fills the selects, and draws the page again when one changes.

/** Keeps the choice if it is still offered. @param {string} id @param {[label: string, value: string][]} options */
function offer(id, options) {
  const select = document.getElementById(id);
  const before = select.value;
  select.replaceChildren(...options.map(([label, value]) => new Option(label, value)));
  if (options.some(([, value]) => value === before)) select.value = before;
  select.parentElement.hidden = options.length === 0;
}

/** @param {string} id @param {string[]} values */
function offerFilter(id, values) {
  offer(id, [["all", ""], ...[...new Set(values)].sort().map((value) => [value, value])]);
}

const titleOf = ({ problem, spaces }) =>
  `${problem.label} ${problem.name}${spaces.some((space) => space.workGroups) ? " (with a heat map)" : ""}`;

const drawShape = () => drawSearch(searches[chosen("shape")]);

function drawFocus() {
  const rows = groupsShown().get(chosen("focus")) ?? [];
  drawCharts(rows);
  const shapes = new Set(rows.map((row) => row.problem));
  const own = [...searches.entries()].filter(([, search]) => search.device === rows[0]?.device && shapes.has(search.problem));
  offer("shape", own.map(([place, search]) => [titleOf(search), `${place}`]));
  drawShape();
}

function drawPage() {
  drawFailures();
  drawChanges();
  if (leaders.length === 0) return;
  drawAnswers();
  drawBest();
  drawMethod();
  offer("focus", [...groupsShown().keys()].map((title) => [title, title]));
  drawFocus();
}

const everything = [...leaders, ...failures, ...changes];
offerFilter("device", everything.map((item) => item.device.label));
offerFilter("precision", everything.map((item) => item.problem.precision));
offerFilter("variant", variantNames);

const days = [...new Set(raw.dates.map((date) => date.slice(0, 10)))].join(" to ");
document.getElementById("extent").textContent = counted(raw.measurements, "measurement") + (days && `, ${days}`);
document.getElementById("empty").hidden = leaders.length > 0;
for (const id of ["filters", "failures"]) document.getElementById(id).hidden = everything.length === 0;
for (const part of document.querySelectorAll(".needs-results")) part.hidden = leaders.length === 0;

document.getElementById("filters").onchange = drawPage;
document.getElementById("focus").onchange = drawFocus;
document.getElementById("shape").onchange = drawShape;
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
drawPage();
