// What the reader has chosen to see. It is kept in the address, so it survives a reload and can be sent as a link.

const view = new URLSearchParams(location.hash.slice(1));

/** @param {string} name */
const chosen = (name) => view.get(name) ?? "";

/** @param {string} name @param {string} value */
function choose(name, value) {
  if (value) view.set(name, value);
  else view.delete(name);
  history.replaceState(null, "", `#${view}`);
}

/**
 * Whether a filter lets one of the values through.
 * @param {string} filter @param {string[]} values
 */
const admits = (filter, ...values) => !chosen(filter) || values.includes(chosen(filter));

/**
 * The items of the chosen device and precision.
 * @template {Subject} T @param {T[]} items
 */
function ofChosenSubjects(items) {
  const [device, precision] = ["device", "precision"].map(chosen);
  return items.filter((item) => (!device || item.device.label === device) && (!precision || item.problem.precision === precision));
}

/** The winners, or the chosen variant's best. The host's libraries are only rivals, unless they are asked for. */
function bestRows() {
  const [device, variant] = ["device", "variant"].map(chosen);
  return ofChosenSubjects(leaders).filter((row) => (variant ? row.variant.name === variant : row.wins && (device || !row.onlyRival)));
}

/** Whether something may be missing from the page that the database has. */
const isFiltered = () => raw.filtered || Boolean(chosen("variant")) || devices.some((one) => one.type === "host" && one.label === chosen("device"));

/** While the page is printed, it shows everything. */
const paper = { printing: false };
