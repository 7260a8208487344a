// Turns what report/page/page_data.cpp wrote into objects that point to each other, and filters them.

const raw = JSON.parse(document.getElementById("data").textContent);
const { devices, variants, texts } = raw;

// Only a GEMM has a `size`.
const problems = raw.problems.map(([size, traits, options, precision, family, name, weight, flops, bytes]) => ({
  weight, flops, bytes,
  ...Object.fromEntries(["m", "n", "k"].map((side, i) => [side, Number(size.split("x")[i] || 1)])),
  precision: texts[precision],
  family: texts[family],
  name: texts[name],
  label: size.replaceAll("x", "×") + texts[traits],
  options: `${size && `--size ${size}`}${texts[options]}`.trim(),
}));

/** Problems of one kind can share a kernel, and a chart. @param {{family: string, precision: string}} problem */
const kindOf = (problem) => `${problem.family} ${problem.precision}`.trim();

/** Each variant's best on each device and problem. */
const leaders = raw.leaders.map(
  ([device, problem, variant, parameters, ms, low, high, wins, stale, tiesWith, vsNaive, vsClblast, vsVendor, level]) => ({
    device: devices[device],
    problem: problems[problem],
    variant: variants[variant],
    parameters: texts[parameters],
    tiesWith: texts[tiesWith],
    levelWith: level.map((place) => variants[place]),
    gflops: gflopsOf(problems[problem], ms),
    ms, low, high, wins, stale, vsNaive, vsClblast, vsVendor,
  }),
);

const changes = raw.changes.map(([device, problem, variant, before, after, verdict]) =>
  linked({ device, problem, variant, before, after, verdict: texts[verdict] }),
);
const searches = raw.searches.map(linked);
const choices = raw.choices.map(linked);
const crossovers = raw.crossovers.map(linked);
const failures = raw.failures.shown.map(linked);

/** @param {{device?: number, problem?: number, variant?: number}} item */
function linked(item) {
  return { ...item, device: devices[item.device], problem: problems[item.problem], variant: variants[item.variant] };
}

/** @param {{flops: number}} problem @param {number} ms */
function gflopsOf(problem, ms) {
  return problem.flops / ms / 1e6;
}

/** @template T, K @param {T[]} items @param {(item: T) => K} key @returns {Map<K, T[]>} */
function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

/** At most `most` of the items, evenly spread. @template T @param {T[]} items @param {number} most */
function thinned(items, most) {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))]);
}

/** @param {string} id The id of a select. */
const chosen = (id) => document.getElementById(id).value;

/** The items that the three filters let through. @template T @param {T[]} items @returns {T[]} */
function filtered(items, { anyVariant = false } = {}) {
  const [device, precision, variant] = ["device", "precision", "variant"].map(chosen);
  return items.filter(
    (item) =>
      (!device || item.device.label === device) &&
      (!precision || item.problem.precision === precision) &&
      (!variant || anyVariant || item.variant.name === variant),
  );
}

/** The winners, or the chosen variant's best. */
const bestRows = () => filtered(leaders).filter((row) => row.wins || chosen("variant"));

const leadersByDevice = grouped(leaders, (row) => row.device);

/** The leaders of a device, and of its machine's host. */
function leadersBeside(device) {
  const beside = devices.filter((one) => one === device || (one.type === "host" && one.machine === device.machine));
  return beside.flatMap((one) => leadersByDevice.get(one) ?? []);
}

/** The shown rows of each device and precision. A host has its own group only where it stands alone. */
function groupsShown() {
  const rows = bestRows();
  const machines = new Set(rows.filter((row) => row.device.type !== "host").map((row) => row.device.machine));
  const own = rows.filter((row) => row.device.type !== "host" || !machines.has(row.device.machine));
  return grouped(own, (row) => `${row.device.label}, ${kindOf(row.problem)}`);
}

/** @param {string} word */
const quoted = (word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The command that measures a row's candidate again. */
function commandFor({ device, problem, variant, parameters }) {
  const words = ["--device", device.selector, ...variant.adds, `--variant=${variant.name}`];
  if (parameters) words.push("--params", parameters);
  return `gemmtune run ${problem.options} ${words.map(quoted).join(" ")} --fresh`;
}

/** The command that tunes a problem again. */
function runFor(problem) {
  const kernel = problem.family ? leaders.find((row) => row.problem === problem)?.variant.adds ?? [] : [];
  return ["gemmtune run", ...kernel.map(quoted), problem.options].join(" ");
}

/** What charts show of a time: operations a second, or else bytes a second, or else the time itself. */
function measureOf(problem) {
  if (problem.flops > 0) return { title: "Speed", unit: "GFLOP/s", of: (ms) => gflopsOf(problem, ms) };
  if (problem.bytes > 0) return { title: "Bandwidth", unit: "GB/s", of: (ms) => problem.bytes / ms / 1e6 };
  return { title: "Time", unit: "ms", of: (ms) => ms };
}
