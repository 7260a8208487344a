// Draws a plot with Chart.js: on the screen in the reader's theme, and on white for paper and for a saved picture.

/** More points than this only slow a chart down. */
const MOST_POINTS = 400;
const LIGHT_INKS = { text: "#2b3138", grid: "#e3e7eb" };
const DARK_INKS = { text: "#d3dae1", grid: "#2d343c" };
const darkTheme = matchMedia("(prefers-color-scheme: dark)");

Chart.defaults.font.family = "system-ui, sans-serif";

/** @param {string} text @param {object} more @returns {Axis} */
const axis = (text, more = {}) => ({ title: { display: Boolean(text), text }, ...more });

/**
 * Breaks a text between words.
 * @param {string} text @param {number} letters The most in a line.
 */
function linesOf(text, letters) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length > 0 && lines[lines.length - 1].length + word.length < letters) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/**
 * An axis that lists things down a chart's side, with every label whole.
 * @param {string[]} labels
 */
function listAxis(labels) {
  const ticks = { autoSkip: false, callback: (/** @type {number} */ place) => linesOf(labels[place], 18) };
  return axis("", { type: "category", labels, offset: true, ticks, grid: { display: false } });
}

/**
 * Ticks at 1, 2 and 5 times a power of ten, or only at the powers over a wide range.
 * @param {string} text
 */
function logAxis(text) {
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return axis(text, {
    type: "logarithmic",
    bounds: "data",
    ticks: { callback: (/** @type {number} */ value) => (value < 1e6 ? digits(value) : compact.format(value)), maxRotation: 0 },
    afterDataLimits(/** @type {Scale} */ scale) {
      scale.min /= 1.3;
      scale.max *= 1.3;
    },
    afterBuildTicks(/** @type {Scale} */ scale) {
      const span = Math.log10(scale.max / scale.min);
      const steps = span > 2.5 ? [1] : span > 0.8 ? [1, 2, 5] : span > 0.4 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
      const powers = Array.from({ length: Math.ceil(span) + 1 }, (_, i) => 10 ** (Math.floor(Math.log10(scale.min)) + i));
      const values = powers.flatMap((power) => steps.map((step) => step * power));
      scale.ticks = values.filter((value) => value >= scale.min && value <= scale.max).map((value) => ({ value }));
    },
  });
}

/**
 * @param {string} label @param {{colour: string, mark: string}} style @param {Point[]} points @param {object} more
 * @returns {Dataset}
 */
function series(label, { colour, mark }, points, more = {}) {
  const data = thinned(points, MOST_POINTS).sort((first, second) => Number(first.x) - Number(second.x));
  return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointStyle: mark, pointRadius: 4, ...more };
}

/**
 * Bars that lie one under the other.
 * @param {string} title Their axis's. @param {Bar[]} bars @param {object} more @returns {Plot}
 */
function barPlot(title, bars, more = {}) {
  const labels = bars.map(({ label }) => label);
  const data = bars.map(({ value, text, tip }, y) => ({ x: value, y, text, tip }));
  return {
    type: "bar", indexAxis: "y", legend: false, rows: bars.length,
    datasets: [{ label: title, data, backgroundColor: bars.map(({ colour }) => colour), maxBarThickness: 24 }],
    x: axis(title, { grace: "20%", ticks: { maxRotation: 0 }, ...more }),
    y: listAxis(labels),
  };
}

/**
 * Writes each point's text: on it, or at the end of its bar. Upright bars get none unless all have room.
 * @param {Chart} chart @param {Plot} plot @param {string} ink
 */
function writeTexts(chart, plot, ink) {
  const { ctx } = chart;
  ctx.save();
  ctx.font = `12px ${Chart.defaults.font.family}`;
  ctx.textBaseline = "middle";
  const marks = plot.datasets.flatMap(({ data }, i) => (chart.isDatasetVisible(i) ? data : []).flatMap(({ text, ink: own }, j) => {
    const { x, y, base = 0, width = Infinity } = chart.getDatasetMeta(i).data[j];
    return text ? [{ x, y, base, width, text, own, length: ctx.measureText(text).width }] : [];
  }));
  const crowded = plot.indexAxis !== "y" && marks.some(({ length, width }) => length > width + 3);
  for (const { x, y, base, text, own, length } of crowded ? [] : marks) {
    ctx.fillStyle = own ?? ink;
    if (plot.indexAxis === "y") ctx.fillText(text, Math.min(Math.max(x, base) + 5, chart.width - length), y);
    else ctx.fillText(text, x - length / 2, own ? y : y - 8);
  }
  ctx.restore();
}

/** @param {HTMLCanvasElement} canvas @param {Plot} plot @param {typeof LIGHT_INKS} inks @param {object} options @param {object} plugins */
function paint(canvas, plot, inks, options = {}, plugins = {}) {
  /** @param {Axis} one */
  const inked = (one) => ({
    ...one,
    title: { ...one.title, color: inks.text },
    ticks: { ...one.ticks, color: inks.text },
    grid: { ...one.grid, color: inks.grid, borderColor: inks.grid },
  });
  const callbacks = { title: () => "", label: (/** @type {{raw: Point}} */ item) => linesOf(item.raw.tip ?? "", 40) };
  return new Chart(canvas, {
    type: plot.type ?? "scatter",
    data: { labels: plot.labels, datasets: plot.datasets.map((one) => ({ ...one, data: [...one.data] })) },
    options: {
      indexAxis: plot.indexAxis ?? "x",
      animation: false,
      maintainAspectRatio: false,
      scales: { x: inked(plot.x), y: inked(plot.y) },
      ...options,
      plugins: {
        legend: { display: plot.legend ?? true, labels: { usePointStyle: true, boxWidth: 10, boxHeight: 7, padding: 12, color: inks.text } },
        tooltip: { callbacks, filter: (/** @type {{raw: Point}} */ item) => item.raw.tip },
        ...plugins,
      },
    },
    plugins: [{ afterDatasetsDraw: (/** @type {Chart} */ chart) => writeTexts(chart, plot, inks.text) }],
  });
}

/** @param {Plot} plot */
const heightOf = (plot) => (plot.rows ? 70 + 34 * plot.rows : 340);

/**
 * The plot on white, at twice the size given.
 * @param {Plot} plot @param {number} width @param {number} height @param {object} plugins
 */
function pictureOf(plot, width, height, plugins = {}) {
  const canvas = element("canvas", { width, height });
  const chart = paint(canvas, plot, LIGHT_INKS, { responsive: false, devicePixelRatio: 2, layout: { padding: 12 } }, plugins);
  const picture = element("canvas", { width: canvas.width, height: canvas.height });
  const context = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
  context.fillStyle = "#fff";
  context.fillRect(0, 0, picture.width, picture.height);
  context.drawImage(canvas, 0, 0);
  chart.destroy();
  return picture;
}

/**
 * Saves a picture in the shape of a slide, which says what it is of.
 * @param {Caption} caption @param {Plot} plot
 */
function savePicture({ title, subject, remark }, plot) {
  const heading = { display: true, color: LIGHT_INKS.text };
  const picture = pictureOf(plot, 800, Math.max(450, heightOf(plot) + 100), {
    title: { ...heading, text: linesOf(title, 70), font: { size: 18 } },
    subtitle: { ...heading, text: [subject, remark].flatMap((text) => linesOf(text, 110)), padding: { bottom: 12 } },
  });
  const name = `${title} ${subject}`.toLowerCase().replace(/[^a-z0-9]+/g, "-").slice(0, 100);
  picture.toBlob((contents) => contents && download(`${name}.png`, contents));
}

/** @param {Caption} caption @param {Plot} plot What is saved. @param {Child[]} contents */
function figure(caption, plot, ...contents) {
  const save = element("button", { className: "screen-only save", onclick: () => savePicture(caption, plot) }, "Save picture");
  return element("figure", {}, element("figcaption", {}, element("b", {}, caption.title), save, note(caption.remark)), ...contents);
}

/** @param {Section} place @param {Caption} caption @param {Plot} plot */
function drawChart({ add }, caption, plot) {
  const canvas = paper.printing ? pictureOf(plot, 520, heightOf(plot)) : element("canvas");
  canvas.setAttribute("role", "img");
  canvas.ariaLabel = `${caption.title}. ${caption.remark}`;
  const frame = element("div", { className: "plot" }, canvas);
  add(figure(caption, plot, frame));
  if (paper.printing) return;
  frame.style.height = `${heightOf(plot)}px`;
  paint(canvas, plot, darkTheme.matches ? DARK_INKS : LIGHT_INKS);
}
