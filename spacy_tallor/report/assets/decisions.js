// The user's decisions: what they are, how the browser keeps them, and the file they become.
// A verdict holds, for one condition, the label that is accepted and those that are rejected.
// A change is a verdict from this round, with the outcome `inFile` as of the last download,
// and the labels that any download has `filed`.

const blank = ({ key, text, isTerm }) => ({ key, text, isTerm, accepted: null, rejected: [] });
const outcome = (verdict) =>
  JSON.stringify([verdict?.accepted ?? null, [...(verdict?.rejected ?? [])].sort()]);
const labelsOf = ({ accepted, rejected }) => (accepted === null ? rejected : [...rejected, accepted]);
const isUndownloaded = (change) => outcome(change) !== change.inFile;

const earlier = new Map();
for (const row of report.feedback) {
  if (!earlier.has(row.key)) earlier.set(row.key, blank(row));
  if (row.accepts) earlier.get(row.key).accepted = row.label;
  else earlier.get(row.key).rejected.push(row.label);
}

// A typed term takes the key of the report's own item for it, so that both show one decision.
const spelling = (text) => folded(text).replace(/ (?![\p{L}\p{N}])|(?<![\p{L}\p{N}]) /gu, "");
const knownTerms = new Map(
  [report.rules, report.questions, report.seeds, report.feedback]
    .flatMap((items) => items.filter((item) => item.isTerm))
    .map((item) => [spelling(item.text), item.key]),
);
const TYPED = "typed ";
const termKey = (text) => knownTerms.get(spelling(text)) ?? TYPED + spelling(text);

// A browser may give all local files one storage, so the name says whose decisions these are.
const storageName = `spacy_tallor ${report.project} ${location.pathname}`;
const undoable = [];
let changes = storedChanges();

// After a rerun the feedback file rules, as it may have been edited. A stored change then lives on
// only if it was never downloaded, and the file says nothing new about its condition.
function storedChanges() {
  try {
    const { run, verdicts } = JSON.parse(localStorage.getItem(storageName));
    const isPending = (change) =>
      isUndownloaded(change) && change.inFile === outcome(earlier.get(change.key));
    return new Map(
      verdicts
        .map((one) => (one.key.startsWith(TYPED) ? { ...one, key: termKey(one.text) } : one))
        .filter((change) => run === report.run || isPending(change))
        .map((change) => [change.key, change]),
    );
  } catch {
    return new Map();
  }
}

function store() {
  try {
    const verdicts = [...changes.values()];
    localStorage.setItem(storageName, JSON.stringify({ run: report.run, verdicts }));
  } catch {
    byId("unstored").hidden = false;
  }
  dispatchEvent(new Event("decided"));
}

// Follow another tab with the same report, so that neither overwrites the other's work.
addEventListener("storage", (event) => {
  if (event.key !== storageName || !event.newValue?.includes(report.run)) return;
  changes = storedChanges();
  dispatchEvent(new Event("decided"));
});

const verdictOn = (item) => changes.get(item.key) ?? earlier.get(item.key) ?? blank(item);
const allVerdicts = () => [
  ...[...earlier.values()].filter((verdict) => !changes.has(verdict.key)),
  ...changes.values(),
];

function stateOf(item) {
  const { accepted, rejected } = verdictOn(item);
  if (accepted === item.label) return "accepted";
  if (!rejected.includes(item.label)) return "undecided";
  return accepted === null ? "rejected" : "relabelled";
}

function record(item, { accepted, rejected }) {
  const { inFile = outcome(earlier.get(item.key)), filed = [] } = changes.get(item.key) ?? {};
  // The latest comes last, as the file's later row wins between two spellings of a term.
  changes.delete(item.key);
  changes.set(item.key, { ...blank(item), accepted, rejected, inFile, filed });
  store();
}

// Give an item's matches a label, which may be its own. Null rejects it, and undefined clears it.
function decide(item, label) {
  const before = verdictOn(item);
  const rejected = before.rejected.filter((other) => other !== item.label && other !== label);
  if (label !== undefined && label !== item.label) rejected.push(item.label);
  const accepted = label ?? (stateOf(item) === "undecided" ? before.accepted : null);
  undoable.push({ item, before });
  record(item, { accepted, rejected });
}

function undo() {
  const last = undoable.pop();
  if (last) record(last.item, last.before);
  return last?.item;
}

const countUndownloaded = () => [...changes.values()].filter(isUndownloaded).length;

function cell(text) {
  const safe = new RegExp(`^${report.formula}`).test(text) ? `'${text}` : text;
  return safe.startsWith('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// A rerun starts from the feedback of earlier runs, so a decision that is taken back needs a row.
function feedbackRows(verdict) {
  const { key, text, isTerm, accepted, filed = [] } = verdict;
  const rule = isTerm ? `TokenString=${JSON.stringify(text)}` : text;
  const cells = isTerm && !text.includes('="') ? `${cell(text)}\t` : `\t${rule}`;
  const labels = labelsOf(verdict);
  const former = new Set([...labelsOf(earlier.get(key) ?? verdict), ...filed]);
  const row = (decision, label) => `${decision}\t${cell(label)}\t${cells}\n`;
  return [
    ...[...former].filter((label) => !labels.includes(label)).map((label) => row("clear", label)),
    ...labels.map((label) => row(label === accepted ? "accept" : "reject", label)),
  ];
}

function download() {
  const parts = ["\ufeff", report.heading, ...allVerdicts().flatMap(feedbackRows)];
  const href = URL.createObjectURL(new Blob(parts, { type: "text/tab-separated-values" }));
  el("a", { href, download: "feedback.tsv" }).click();
  for (const change of changes.values()) {
    change.inFile = outcome(change);
    change.filed = [...new Set([...change.filed, ...labelsOf(change)])];
  }
  store();
}
