// One question at a time, beside the queue.

function reviewView() {
  const { questions } = report;
  const isOpen = (question) => stateOf(question) === "undecided";
  let position = Math.max(0, questions.findIndex(isOpen));
  const card = el("article", { class: "card question", tabindex: -1 });
  const progress = el("h2");
  const queue = el("ol", { class: "queue" });

  function go(to) {
    position = clamp(to, questions.length);
    update();
    card.focus({ preventScroll: true });
    if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
  }

  function choose(label) {
    decide(questions[position], label);
    const next = questions.findIndex((question, i) => i > position && isOpen(question));
    go(label === undefined || next < 0 ? position : next);
  }

  function relabelling(question) {
    const other = (label, i) =>
      label !== question.label &&
      tinted(choice(question, label, [label, i < 9 && key(i + 1)], choose), label);
    return report.labels.length > 1 &&
      el("div", { class: "relabel" }, note("or relabel as"), report.labels.map(other));
  }

  function ask(question) {
    const { isTerm, label, tagged, support, agreement } = question;
    const facts = [
      `Question ${position + 1}`,
      tagged ? "the tagger says yes" : "a missed name?",
      counted(support, "match", "matches"),
      agreement !== null && `${percent(agreement)} agreement with the tagger (no measure of being right)`,
      [estimate(number(question.stake)), question.stake === 1 ? " label" : " labels", " at stake"],
    ];
    const heading = isTerm
      ? ["Is ", itemName(question), " a name of ", chip(label), "?"]
      : ["Does this rule find names of ", chip(label), "?"];
    return [
      el("p", { class: "quiet facts" }, facts.map((fact) => fact && el("span", {}, fact))),
      el("h2", { "aria-live": "polite" }, heading),
      el("div", { class: "tools" }, yesOrNo(question, choose, true), relabelling(question)),
      warningOf(question),
      !isTerm && el("p", { class: "condition" },
        `It finds a phrase if ${question.inWords}.`, itemName(question)),
      !isTerm && question.common.length > 0 && note("Most often: ", question.common.join(" · ")),
      examplesOf(question),
    ];
  }

  function queued(question, i) {
    const parts = [
      el("span", { class: "name" }, question.text),
      chip(question.label),
      el("span", { class: stateOf(question) }, !isOpen(question) && stateText(question)),
    ];
    const attributes = { "aria-current": i === position && "true", tabindex: -1 };
    return el("li", {}, button(() => go(i), parts, attributes));
  }

  function update() {
    if (!questions.length) return put(card, note("This run has no questions for you."));
    put(card, ask(questions[position]));
    const answered = questions.length - questions.filter(isOpen).length;
    const bar = el("progress", { value: answered, max: questions.length });
    const next = answered === questions.length && ". Now download your feedback.";
    put(progress, `${answered} of ${questions.length} answered`, next, bar);
    put(queue, questions.map(queued));
    queue.scrollTop = queue.children[position].offsetTop - queue.clientHeight / 3;
  }

  const warned = report.seeds.filter((seed) => seed.warning).length;
  const warning = el("a", { href: "#seeds" }, `${counted(warned, "seed has", "seeds have")} a warning.`);
  const element = el("section", {},
    warned > 0 && el("p", { class: "warning" }, warning, " Start there: all else follows from the seeds."),
    el("div", { class: "review" },
      el("div", {}, card, keyHelp()),
      el("div", {},
        questions.length > 0 && el("aside", { class: "card" }, progress,
          note("The answers that change most come first. Stop whenever you like."), queue),
        el("aside", { class: "card" }, el("h2", {}, "Any other name"), termForm().element))));
  const reveal = (item) => questions.includes(item) && go(questions.indexOf(item));
  const current = () => questions[position];
  return { element, update, choose, current, reveal, move: (step) => go(position + step) };
}

function keyHelp() {
  const keys = {
    "J K": "next, previous", A: "accept", R: "reject", "1–9": "label", C: "clear", U: "undo",
    T: "type", D: "download",
  };
  const help = ([name, action]) => el("span", {}, el("kbd", {}, name), ` ${action}`);
  return el("p", { class: "quiet keys" }, Object.entries(keys).map(help));
}
