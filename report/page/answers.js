// The first screen: what to run on each device, how much it gains, and how sure that is.

/** How a rival's rows compare with ours, over the shapes that both have. */
function against(ours, theirs, name = theirs[0].variant.name) {
  const pairs = theirs.filter((row) => ours.get(row.problem)?.stale === row.stale).map((row) => [ours.get(row.problem), row]);
  const total = (side, time) => pairs.reduce((sum, pair) => sum + pair[side].problem.weight * pair[side][time], 0);
  const apart = pairs.filter(([our, their]) => our !== their && !our.levelWith.includes(their.variant));
  const faster = apart.filter(([our, their]) => our.ms < their.ms).length;
  const slower = apart.length - faster;
  const same = pairs.every(([our, their]) => our === their);
  return {
    name,
    onHost: theirs[0].device.type === "host",
    isKernel: theirs[0].variant.isKernel,
    shapes: pairs.length,
    ms: total(1, "ms"),
    ourMs: total(0, "ms"),
    gain: total(1, "ms") / total(0, "ms"),
    least: same ? 1 : total(1, "low") / total(0, "high"),
    most: same ? 1 : total(1, "high") / total(0, "low"),
    faster, slower,
    tied: pairs.length - faster - slower,
  };
}

/** The libraries and the baseline kernel, the fastest first. Where a library wins, the best kernels stand among them. */
function rivalsOf(rows) {
  const ours = new Map(rows.map((row) => [row.problem, row]));
  const all = leadersBeside(rows[0].device).filter((row) => ours.has(row.problem));
  const theirs = grouped(all.filter((row) => row.variant.isRival), (row) => row.variant.name);
  const rivals = [...theirs.values()].map((group) => against(ours, group));
  const kernels = [...grouped(all.filter((row) => row.variant.isKernel), (row) => row.problem).values()].map(([first]) => first);
  if (kernels.length > 0 && rows.some((row) => !row.variant.isKernel)) rivals.push(against(ours, kernels, "kernels only"));
  return rivals.filter((rival) => rival.shapes > 0).sort((first, second) => first.gain - second.gain);
}

function headline(rows, rivals) {
  const winners = [...grouped(rows, (row) => row.variant.name)].sort((first, second) => second[1].length - first[1].length);
  const parts = winners.flatMap(([name, won], i) => [
    i > 0 && ", ",
    variantLabel(name),
    winners.length > 1 && ` for ${counted(won.length, "shape")}`,
  ]);
  const speed = Math.max(...thinned(rows, 10000).map((row) => row.gflops));
  const rate = speed > 0 && `: ${rows.length > 1 ? "up to " : ""}${digits(speed)} GFLOP/s`;
  const peers = rivals.filter((one) => !one.isKernel && !(winners.length === 1 && winners[0][0] === one.name)).slice(0, 2);
  const verdict = ({ name, gain, least, most }) =>
    least <= 1 && most >= 1
      ? `${Math.abs(Math.log(gain)) < 0.1 ? "level with" : "within the noise of"} ${name} (${factor(gain)})`
      : `${factor(gain)} the speed of ${name}`;
  return element("p", { className: "headline" }, "Run ", ...parts, rate, ...peers.map((one) => `, ${verdict(one)}`), ".");
}

function workload(rows, rivals) {
  const ms = rows.reduce((sum, row) => sum + row.problem.weight * row.ms, 0);
  const partial = (rival) => rival.shapes < rows.length && note(`for ${counted(rival.shapes, "shape")}, against ${digits(rival.ourMs)}`);
  const who = chosen("variant") || (rows.length > 1 ? "the winners" : "the winner");
  const label = ({ name, onHost }) => (variantNames.includes(name) ? [variantLabel(name), onHost && " (host)"] : [name]);
  const sureness = ({ faster, tied, slower }) =>
    Object.entries({ faster, tied, slower })
      .filter(([, count]) => count > 0)
      .map(([word, count]) => (rows.length > 1 ? `${word} on ${count}` : word))
      .join(", ");
  const columns = [
    { title: "Running", style: "whole", key: (one) => one.name, show: (one) => (one.gain ? label(one) : [element("b", {}, who)]) },
    { title: rows.length > 1 ? "Workload, ms" : "Time, ms", style: "number", key: (one) => one.ms, show: (one) => [digits(one.ms), partial(one)] },
    {
      title: "Speed-up over it", style: "number", key: (one) => one.gain ?? 0,
      show: (one) => (one.gain ? [factor(one.gain), one.least < one.most && note(`${digits(one.least)}–${digits(one.most)}`)] : []),
    },
    { title: "How sure", key: sureness },
  ];
  return table(columns, [{ name: who, ms }, ...rivals]);
}

function configurationToShip(rows) {
  const [{ device, problem, parameters }] = rows;
  if (rows.length === 1) return element("p", {}, code(parameters));
  const choice = choices.find((one) => one.device === device && kindOf(one.problem) === kindOf(problem));
  if (!choice || chosen("variant")) return false;
  const [mean, worst] = [choice.meanLoss, choice.worstLoss];
  const loss = mean < 1 ? `loses ${percent(mean)} on average and ${percent(worst)} at worst` : `takes ${factor(1 + mean)} as long`;
  return element("p", {}, `One configuration for all shapes ${loss}: `, variantLabel(choice.variant.name), " ", code(choice.parameters));
}

function drawAnswers() {
  const MOST_CARDS = 6;
  const { add } = section("answers");
  const groups = [...groupsShown()];
  for (const [title, rows] of groups.slice(0, MOST_CARDS)) {
    const rivals = rivalsOf(rows);
    const stale = rows.filter((row) => row.stale).length;
    add(element("article", {},
      element("h3", {}, rows.length > 1 ? `${title}, ${counted(rows.length, "shape")}` : `${rows[0].device.label}, ${rows[0].problem.label}`),
      headline(rows, rivals),
      rows.some((row) => row.variant.checksItself) && element("p", {}, warning(SELF_CHECKED)),
      stale > 0 && element("p", {}, warning(`${counted(stale, "stale result")}: run the sweep again`)),
      workload(rows, rivals),
      configurationToShip(rows)));
  }
  if (groups.length > MOST_CARDS) add(element("p", {}, `The filters lead to ${groups.length - MOST_CARDS} more devices and precisions.`));
  if (groups.length === 0) add(element("p", {}, "No correct result matches the filters."));
}
