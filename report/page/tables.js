// The sections that are tables or lists.

/** @type {Column} */
const DEVICE = { title: "Device", style: "device", key: (row) => row.device.label };
/** @type {Column} */
const SHAPE = {
  title: "Shape", style: "whole", key: (row) => row.problem.flops || row.problem.bytes || row.problem.label,
  show: ({ problem }) => [problem.label, note([problem.name, problem.weight !== 1 && `weight ${problem.weight}`].filter(Boolean).join(", "))],
};

/** @param {string} title @param {(row: any) => number} key @param {(value: number) => string} format @returns {Column} */
function figureColumn(title, key, format) {
  return { title, key, style: "number", show: (row) => [key(row) ? format(key(row)) : ""] };
}

function drawBest() {
  const shareOfPeak = (row) => row.gflops / row.device.peaks[row.problem.precision] || 0;
  const columns = [
    DEVICE,
    SHAPE,
    {
      title: "Variant", style: "whole", key: (row) => row.variant.name,
      show: (row) => [
        variantLabel(row.variant.name),
        row.tiesWith && note(`tie with ${row.tiesWith === row.variant.name ? "its runner-up" : row.tiesWith}`),
        row.stale && warning("stale"),
        row.variant.checksItself && warning(SELF_CHECKED),
      ],
    },
    figureColumn("GFLOP/s", (row) => row.gflops, digits),
    figureColumn("GB/s", (row) => (row.problem.family ? row.problem.bytes / row.ms / 1e6 : 0), digits),
    { title: "Time, ms", style: "number", key: (row) => row.ms, show: (row) => [digits(row.ms), note(`${digits(row.low)}–${digits(row.high)}`)] },
    figureColumn("vs naive", (row) => row.vsNaive, factor),
    figureColumn("vs CLBlast", (row) => row.vsClblast, factor),
    figureColumn("vs vendor", (row) => row.vsVendor, factor),
    figureColumn("Of peak", shareOfPeak, percent),
    { title: "Configuration", style: "wide", key: (row) => row.parameters, show: (row) => [code(row.parameters)] },
    { title: "Command", style: "whole screen-only", key: commandFor, show: (row) => [copyButton(commandFor(row))] },
  ];
  section("best").add(table(columns, bestRows(), 25));
}

function drawChanges() {
  if (!raw.baseline) return;
  const root = document.getElementById("changes");
  root.hidden = false;
  root.querySelector("h2").textContent = `Since ${raw.baseline}`;
  const change = (row) => (row.before && row.after ? row.after / row.before - 1 : 0);
  const regressed = (row) => ["slower", "failing", "missing"].includes(row.verdict);
  const rows = filtered(changes).sort((first, second) => regressed(second) - regressed(first) || change(second) - change(first));
  const counts = [...grouped(rows, (row) => row.verdict)].map(([verdict, group]) => `${group.length} ${verdict}`);
  const columns = [
    DEVICE,
    SHAPE,
    { title: "Variant", style: "whole", key: (row) => row.variant.name, show: (row) => [variantLabel(row.variant.name)] },
    figureColumn("Before, ms", (row) => row.before, digits),
    figureColumn("Now, ms", (row) => row.after, digits),
    figureColumn("Change in time", change, (share) => (share > 0 ? "+" : "") + percent(share)),
    { title: "Verdict", key: (row) => row.verdict, show: (row) => [regressed(row) ? warning(row.verdict) : row.verdict] },
  ];
  const { add } = section("changes");
  add(element("p", {}, `${counts.join(", ") || "Nothing to compare"}.`), table(columns, rows, 25));
  const measured = rows.filter(change).sort((first, second) => Math.abs(change(second)) - Math.abs(change(first)));
  if (measured.length > 0) drawChangeChart(add, measured.slice(0, 12), change);
}

function drawFailures() {
  const { add } = section("failures");
  const shown = filtered(failures);
  if (shown.length === 0) add(element("p", {}, "No candidate failed."));
  for (const { count, status, variant, device, problem, parameters, reason, log, stale } of shown) {
    add(element("details", {},
      element("summary", {}, element("b", {}, `${count} ${status}`), " · ", variantLabel(variant.name), `: ${reason} `, stale && warning("stale")),
      element("p", {}, `${count > 1 ? "For example " : ""}${problem.label} on ${device.label} `, code(parameters)),
      log && element("pre", {}, log)));
  }
  const rest = raw.failures.causes - failures.length;
  if (rest > 0) add(element("p", {}, `results.csv has ${counted(rest, "rarer cause")} more, and the whole logs.`));
}

function drawMethod() {
  const rows = filtered(leaders);
  const text = (title, name) => ({ title, key: (device) => device[name] });
  const peaks = (device) => Object.entries(device.peaks).map(([precision, rate]) => `${precision} ${digits(rate)}`).join(", ");
  const deviceColumns = [
    text("Device", "label"), text("Machine", "machine"), text("Vendor", "vendor"), text("Platform", "platform"), text("Driver", "driver"),
    figureColumn("Compute units", (device) => device.computeUnits, digits),
    { title: "Peak, GFLOP/s", key: peaks },
    figureColumn("Memory, GB/s", (device) => device.bandwidth, digits),
  ];
  const variantColumns = [
    { title: "Variant", style: "whole", key: (variant) => variant.name, show: (variant) => [variantLabel(variant.name)] },
    { title: "Version", key: (variant) => variant.version },
    { title: "Hash of the source or library", key: (variant) => variant.hash, show: (variant) => [code(variant.hash)] },
  ];
  section("method").add(
    table(deviceColumns, [...new Set(rows.map((row) => row.device))]),
    table(variantColumns, [...new Set(rows.map((row) => row.variant))]),
  );
}
