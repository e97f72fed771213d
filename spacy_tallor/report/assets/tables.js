// Seeds, rules and decisions, as tables to search, sort and decide in.

// Only one page is ever in the document, which keeps thousands of rows quick.
const PAGE_ROWS = 50;
const STATES = ["undecided", "accepted", "rejected", "relabelled"];
const collator = new Intl.Collator("en", { numeric: true });

const COLUMNS = {
  text: { title: "Term or rule", show: (item) => [itemName(item), warningOf(item), examplesOf(item)] },
  label: { title: "Label", show: (item) => chip(item.label) },
  support: { title: "Support", numeric: true, show: (item) => number(item.support) },
  agreement: {
    title: "Agreement",
    numeric: true,
    show: ({ agreement }) => (agreement === null ? "–" : percent(agreement)),
  },
  iteration: { title: "Iteration", numeric: true, show: (item) => item.iteration },
  round: { title: "Round", show: (item) => item.round },
};

function tableView({ intro, fields, items, isLive = false }) {
  let shown = [], position = 0, sort = null;
  const oninput = () => select(0);
  const filter = (name, all, values) =>
    el("select", { "aria-label": name, oninput }, el("option", { value: "" }, all), options(values));
  const search = el("input", { type: "search", "aria-label": "Search", placeholder: "Search", oninput });
  const label = filter("Filter by label", "All labels", report.labels);
  const state = filter("Filter by decision", "Any decision", STATES);
  const [head, body] = [el("tr"), el("tbody")];
  const [above, below] = [el("div", { class: "pager" }), el("div", { class: "pager" })];

  function isWanted(item, parts) {
    item.searched ??= folded([item.text, item.label, item.examples?.map((one) => one[1])].join(" "));
    return (
      (!label.value || item.label === label.value) &&
      (!state.value || stateOf(item) === state.value) &&
      parts.every((part) => item.searched.includes(part))
    );
  }

  function compare(left, right) {
    const [a, b] = [left[sort.field] ?? -1, right[sort.field] ?? -1];
    return sort.sign * (COLUMNS[sort.field].numeric ? a - b : collator.compare(a, b));
  }

  // A decision alone hides no row, so that the next one stays under the pointer.
  function select(to) {
    const parts = folded(search.value).split(/\s+/);
    shown = items().filter((item) => isWanted(item, parts));
    if (sort) shown.sort(compare);
    position = clamp(to, shown.length);
    draw();
  }

  function go(to) {
    position = clamp(to, shown.length);
    draw();
    body.querySelector("[aria-current]")?.focus();
  }

  function heading(field) {
    const { title, numeric } = COLUMNS[field];
    const sign = sort?.field === field ? sort.sign : 0;
    const onclick = () => {
      sort = { field, sign: -sign || (numeric ? -1 : 1) };
      select(0);
      head.querySelector("[aria-sort] button").focus();
    };
    const order = sign !== 0 && (sign > 0 ? "ascending" : "descending");
    return el("th", { class: numeric && "numeric", "aria-sort": order }, button(onclick, title));
  }

  function row(item, index) {
    const choose = (chosen) => {
      decide(item, chosen);
      go(index);
    };
    const others = report.labels.filter((other) => other !== item.label);
    const relabel = el("select",
      { "aria-label": "Relabel", onchange: () => choose(relabel.value || undefined) },
      el("option", { value: "" }, "Relabel…"), options(others));
    if (stateOf(item) === "relabelled") relabel.value = verdictOn(item).accepted;
    const cells = fields.map((field) => {
      const { title, numeric, show } = COLUMNS[field];
      return el("td", { class: numeric ? "numeric" : field, "data-title": title }, show(item));
    });
    const controls = el("div", {}, yesOrNo(item, choose), others.length > 0 && relabel);
    const onclick = (event) =>
      !event.target.closest("button, select") && getSelection().isCollapsed && go(index);
    const current = index === position && "true";
    return el("tr", { "data-state": stateOf(item), "aria-current": current, tabindex: -1, onclick },
      cells, el("td", { class: "controls" }, controls));
  }

  function draw() {
    const first = position - (position % PAGE_ROWS);
    const last = Math.min(first + PAGE_ROWS, shown.length);
    put(head, fields.map(heading), el("th", { class: "controls" }, "Decision"));
    put(body, shown.slice(first, last).map((item, i) => row(item, first + i)));
    const range = `${number(first + 1)}–${number(last)} of ${number(shown.length)}`;
    for (const pager of [above, below]) {
      put(pager, note(last ? range : "No rows"), shown.length > PAGE_ROWS && [
        button(() => go(first - PAGE_ROWS), "Previous", { disabled: first === 0 }),
        button(() => go(last), "Next", { disabled: last === shown.length }),
      ]);
    }
  }

  function choose(chosen) {
    decide(shown[position], chosen);
    go(position + (chosen === undefined || isLive ? 0 : 1));
  }

  select(0);
  return {
    element: el("section", {}, intro, el("div", { class: "tools" }, search, label, state, above),
      el("table", { class: "card items" }, el("thead", {}, head), body),
      el("div", { class: "tools" }, keyHelp(), below)),
    update: () => (isLive ? select(position) : draw()),
    choose,
    current: () => shown[position],
    reveal: (item) => shown.includes(item) && go(shown.indexOf(item)),
    move: (step) => go(position + step),
  };
}

function seedsView() {
  const seeds = [...report.seeds].sort((a, b) => !a.warning - !b.warning);
  const intro = note("Support is how often a seed matches in the corpus. Those with a warning come first.");
  return tableView({ intro, fields: ["text", "label", "support"], items: () => seeds });
}

function rulesView() {
  const intro = note(
    "Support is how often a rule matches in the corpus. Agreement is the share of those matches " +
      "to which the tagger gave the rule's label. It is no measure of being right: the tagger " +
      "learned from these rules, so a wrong rule can have 100%.");
  const fields = ["text", "label", "support", "agreement", "iteration"];
  return tableView({ intro, fields, items: () => report.rules });
}

function decidedItems() {
  return allVerdicts().reverse().flatMap((verdict) => {
    const { key, text, isTerm, accepted, rejected } = verdict;
    const round = outcome(verdict) === outcome(earlier.get(key)) ? "earlier" : "this one";
    const labels = rejected.length || accepted === null ? rejected : [accepted];
    return labels.map((label) => ({ key, text, isTerm, label, round }));
  });
}

function decisionsView() {
  const intro = [
    note("All that the feedback file will hold. To take a decision back, press its button again."),
    termForm().element,
  ];
  return tableView({ intro, fields: ["text", "label", "round"], items: decidedItems, isLive: true });
}
