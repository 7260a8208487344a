// Numbers, colours and the parts that the page is built from. Text reaches the page only as text nodes.

const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
/** @param {number} value */
const digits = (value) => THREE_DIGITS.format(value);
/** @param {number} value */
const factor = (value) => (value ? `${value < 10 && value >= 0.1 ? value.toFixed(2) : digits(value)}×` : "");
/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(Math.abs(share) < 0.1 ? 1 : 0)}%`;
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Okabe and Ito's colours, then three of Paul Tol's. Both sets are made for colour-blind readers; marks differ too.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255", "#999933", "#332288"];
const MARKS = ["circle", "rect", "triangle", "rectRot", "rectRounded", "crossRot", "star"];
const variantNames = [...new Set([...leaders, ...failures, ...changes].map((item) => item.variant.name))];

/** @param {string} name */
function styleOf(name) {
  const place = Math.max(variantNames.indexOf(name), 0);
  return { colour: COLOURS[place % COLOURS.length], mark: MARKS[place % MARKS.length] };
}

const SELF_CHECKED = "checked against its default configuration only";

/** @param {string} tag @param {object} properties @param {...(Node|string|false)} children */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** @param {string} text */
const note = (text) => text && element("span", { className: "note" }, text);
/** @param {string} text */
const warning = (text) => element("span", { className: "warning" }, text);
/** @param {string} text */
const code = (text) => text && element("code", {}, text);

/** @param {string} name */
function variantLabel(name) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = styleOf(name).colour;
  return element("span", {}, swatch, name);
}

/** A button that copies the text, and shows it for browsers that refuse. @param {string} text */
function copyButton(text) {
  const button = element("button", { className: "screen-only", title: text }, "Copy");
  const shown = element("pre", { hidden: true }, text);
  button.onclick = async () => {
    shown.hidden = false;
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Press Ctrl+C";
    }
  };
  return element("div", {}, button, shown);
}

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: any) => string|number} key What it sorts by. A column with no key in any row is left out.
 * @property {(row: any) => (Node|string|false)[]} [show] Without it, the key is shown.
 * @property {string} [style]
 */

/** A table that sorts by any column, and shows a page at a time. @param {Column[]} allColumns @param {any[]} given */
function table(allColumns, given, pageLength = 50) {
  const rows = [...given];
  const columns = allColumns.filter((column) => rows.some(column.key));
  const body = element("tbody");
  const more = element("button", { className: "screen-only" });
  const place = element("span", { className: "note" });
  const pager = element("div", { className: "controls" }, more, place);
  let shown = pageLength;

  function draw() {
    const cell = (row, { key, show, style = "" }) =>
      element("td", { className: style }, ...(show ? show(row) : [String(key(row))]));
    body.replaceChildren(...rows.slice(0, shown).map((row) => element("tr", {}, ...columns.map((one) => cell(row, one)))));
    pager.hidden = shown >= rows.length;
    more.textContent = `Show ${Math.min(4 * shown, rows.length - shown)} more`;
    place.textContent = `${shown} of ${counted(rows.length, "row")}`;
  }

  const headings = columns.map(({ title, key, style = "" }) => {
    const button = element("button", {}, title);
    const heading = element("th", { className: style, scope: "col" }, button);
    button.onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((first, second) => sign * ((key(first) > key(second)) - (key(first) < key(second))));
      draw();
    };
    return heading;
  });
  more.onclick = () => {
    shown *= 5;
    draw();
  };
  draw();
  const whole = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  return element("div", {}, element("div", { className: "scroll", tabIndex: 0 }, whole), pager);
}

/** Empties a section, and gives the means to fill it. @param {string} id */
function section(id) {
  const root = document.getElementById(id);
  const body = root.querySelector(".body");
  const gaps = root.querySelector(".gaps");
  for (const canvas of body.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  body.replaceChildren();
  gaps?.replaceChildren();
  return {
    add: (...nodes) => body.append(...nodes),
    /** Stands for a chart that has no data. @param {string} what @param {string} command */
    leaveOut: (what, command) => gaps.append(element("li", {}, `For ${what}: `, code(command))),
  };
}
