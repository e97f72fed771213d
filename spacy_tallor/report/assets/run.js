// How the run went, and its scores on the dev file.

const PLOT = { left: 50, right: 308, top: 10, bottom: 130 };

function chart({ title, about, value, format, isShare }) {
  const series = report.history
    .map((past) => [past.number, value(past)])
    .filter(([, y]) => y !== undefined);
  const [first, last] = [report.history[0].number, report.history.at(-1).number];
  const highest = Math.max(2, ...series.map(([, y]) => y));
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(highest)) - 1);
  const top = isShare ? 1 : Math.ceil(highest / unit) * unit;
  const x = (at) => PLOT.left + (PLOT.right - PLOT.left) * ((at - first) / (last - first || 1));
  const y = (at) => PLOT.bottom - (PLOT.bottom - PLOT.top) * (at / top);
  const level = (at) => [
    svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(at), y2: y(at) }),
    svg("text", { x: PLOT.left - 8, y: y(at) + 4, "text-anchor": "end" }, format(at)),
  ];
  const step = Math.ceil(series.length / 10);
  const dot = ([at, height], i) => [
    svg("circle", { cx: x(at), cy: y(height), r: 3 },
      svg("title", {}, `Iteration ${at}: ${format(height)}`)),
    i % step === 0 && svg("text", { x: x(at), y: PLOT.bottom + 16, "text-anchor": "middle" }, at),
  ];
  return el("figure", { class: "card" },
    el("h2", {}, title, el("span", {}, format(series.at(-1)[1]))),
    note(about),
    svg("svg", { viewBox: "0 0 320 150", role: "img", "aria-label": `${title} by iteration` },
      [0, top / 2, top].map(level),
      svg("polyline", { points: series.map(([at, height]) => `${x(at)},${y(height)}`).join(" ") }),
      series.map(dot)));
}

function runView() {
  const count = (title, about, name) => ({ title, about, value: (past) => past[name], format: number });
  const share = (title, about, value, format) => ({ title, about, value, format, isShare: true });
  // The first iteration has none before it to agree with.
  const agreement = (past) => (past.number > 1 ? past.agreement : undefined);
  const measures = [
    share("Dev F1", "On your gold labels", (past) => report.devCurve[past.number], points),
    share("Agreement", "With the iteration before", agreement, percent),
    count("Entities", "Found in the corpus", "entities"),
    count("Weak labels", "The names trained on", "labelled"),
    count("Rules", "With the seeds", "rules"),
  ].filter(({ value }) => report.history.some((past) => value(past) !== undefined));
  const row = (past) => [
    past.number,
    ...measures.map(({ value, format }) => (value(past) === undefined ? "–" : format(value(past)))),
  ];
  const element = el("section", {},
    el("h2", {}, `The run stopped after ${counted(report.history.length, "iteration")}`),
    el("p", {}, report.stopReason),
    el("div", { class: "grid" }, measures.map(chart)),
    figures(["Iteration", ...measures.map(({ title }) => title)], report.history.map(row)));
  return { element };
}

function devView() {
  const { dev } = report;
  const row = (name, { precision, recall, f1, predicted, gold }) => [
    name, points(precision), points(recall), el("strong", {}, points(f1)), number(predicted), number(gold),
  ];
  const rows = [...dev.by_label.map(([label, counts]) => row(chip(label), counts)), row("All labels", dev)];
  if (dev.boundaries.gold) rows.push(row("Boundaries only", dev.boundaries));
  const errors = ({ group, total, commonest }) =>
    figures([capitalized(group), number(total)], commonest.map(([text, n]) => [text, number(n)]));
  const element = el("section", {},
    note("Measured on your gold labels. A name is right if its boundaries and its label are."),
    figures(["Label", "Precision", "Recall", "F1", "Found", "Gold"], rows),
    dev.inside_tokens > 0 &&
      note(`Gold names that start or end inside a token, and so are misses: ${number(dev.inside_tokens)}.`),
    dev.errors.length > 0 && el("h2", {}, "Commonest errors"),
    el("div", { class: "grid errors" }, dev.errors.map(errors)));
  return { element };
}
