// The parts that show a term or rule, and that decide on it.

const itemName = (item) => el(item.isTerm ? "strong" : "code", { dir: "auto" }, item.text);
const warningOf = (item) => item.warning && el("p", { class: "warning" }, item.warning);
const estimate = (text) => el("abbr", { title: "An estimate, made without gold labels" }, `≈ ${text}`);

function examplesOf(item) {
  const example = ([before, match, after]) =>
    el("li", { dir: "auto" }, before, tinted(el("mark", {}, match), item.label), after);
  return el("ul", { class: "examples" }, (item.examples ?? []).map(example));
}

function stateText(item) {
  const state = stateOf(item);
  return state === "relabelled" ? `→ ${verdictOn(item).accepted}` : state;
}

// A click on the pressed button clears the decision. A double click counts once, as its second
// half would answer the next question.
function choice(item, label, text, choose, attributes = {}) {
  const state = stateOf(item);
  const pressed =
    label === null ? state === "rejected" : state !== "undecided" && verdictOn(item).accepted === label;
  const onclick = (event) => event.detail < 2 && choose(pressed ? undefined : label);
  return button(onclick, text, { "aria-pressed": String(pressed), ...attributes });
}

const yesOrNo = (item, choose, withKeys) => [
  choice(item, item.label, ["Accept", withKeys && key("A")], choose, { class: "accept" }),
  choice(item, null, ["Reject", withKeys && key("R")], choose, { class: "reject" }),
];

function termForm() {
  const term = el("input", { "aria-label": "Term", placeholder: "A term", required: true });
  const label = el("select", { "aria-label": "Label of the term" }, options(report.labels));
  const done = el("span", { class: "quiet", role: "status" });
  const submit = (accepts) => {
    const text = term.value.replace(/[\s\p{Cc}]+/gu, " ").trim();
    if (!text) return term.focus();
    const item = { key: termKey(text), text, isTerm: true, label: label.value };
    decide(item, accepts ? item.label : null);
    put(done, `${accepts ? "Added" : "Rejected"} “${text}” as ${label.value}.`);
    term.value = "";
  };
  const onsubmit = (event) => {
    event.preventDefault();
    submit(true);
  };
  const reject = button(() => submit(false), "Reject term");
  const add = el("button", {}, "Add term");
  const element = el("form", { class: "tools", onsubmit }, term, label, add, reject, done);
  return { element, term, label };
}
