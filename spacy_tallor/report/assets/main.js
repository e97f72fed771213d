// The sections, the bar above them, and the keys. A view is built when it is first shown.

const sections = [
  { name: "review", build: reviewView },
  { name: "seeds", build: seedsView, count: () => report.seeds.length },
  { name: "rules", build: rulesView, count: () => report.rules.length },
  { name: "documents", build: documentsView },
  { name: "run", build: runView },
  report.dev && { name: "scores", build: devView },
  { name: "decisions", build: decisionsView, count: () => decidedItems().length },
].filter(Boolean);
let section;

function update() {
  for (const one of sections) {
    put(one.link, capitalized(one.name), one.count && el("small", {}, ` ${number(one.count())}`));
    one.link.ariaCurrent = one === section ? "page" : null;
  }
  const waiting = countUndownloaded();
  put(byId("status"), waiting > 0 && `${number(waiting)} to download`);
  byId("undo").disabled = !undoable.length;
  section.view.update?.();
}

function showSection() {
  section = sections.find(({ name }) => location.hash === `#${name}`) ?? sections[0];
  section.view ??= section.build();
  put(byId("view"), section.view.element);
  byId("rerun").hidden = section.name !== "decisions";
  update();
}

function undoAndReveal() {
  const item = undo();
  if (item) section.view.reveal?.(item);
}

function downloadAndExplain() {
  download();
  byId("rerun").hidden = false;
  scrollTo(0, 0);
}

function actionFor(pressed, view) {
  const item = view.current?.();
  const label = /^[1-9]$/.test(pressed) && report.labels[pressed - 1];
  if (item && label) return () => view.choose(label);
  return {
    u: undoAndReveal,
    d: downloadAndExplain,
    t: () => view.element.querySelector("input")?.focus(),
    ...(item && {
      j: () => view.move(1),
      k: () => view.move(-1),
      a: () => view.choose(item.label),
      r: () => view.choose(null),
      c: () => view.choose(undefined),
    }),
  }[pressed];
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key !== "Escape") return;
    // Escape would also empty a search.
    event.preventDefault();
    return event.target.blur();
  }
  const pressed = event.key.toLowerCase();
  const action = actionFor(pressed, section.view);
  // A key that is held down must not answer questions unseen.
  if (!action || (event.repeat && !"jk".includes(pressed))) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => {
  showSection();
  scrollTo(0, 0);
});
addEventListener("decided", update);
byId("undo").addEventListener("click", undoAndReveal);
byId("download").addEventListener("click", downloadAndExplain);

put(byId("summary"), `${counted(report.documents, "document")}, ${counted(report.words, "word")}. Names found:`);
put(byId("legend"),
  report.labels.map((label, i) => chip(label, el("small", {}, ` ${number(report.entities[i])}`))));
for (const one of sections) one.link = el("a", { href: `#${one.name}` });
put(document.querySelector("nav"), sections.map(({ link }) => link));
showSection();
