// Sample documents as the pipeline tags them.

function documentsView() {
  const form = termForm();

  function part([text, index, score]) {
    if (index === undefined) return text;
    const label = report.labels[index];
    const onclick = () => {
      form.term.value = text.replace(/\s+/g, " ");
      form.label.value = label;
    };
    const title = `${label}, score ${score.toFixed(2)}`;
    return tinted(el("mark", { "data-label": label, title, onclick }, text), label);
  }

  function offerSelection() {
    const text = getSelection().toString().replace(/\s+/g, " ").trim();
    if (text) form.term.value = text;
  }

  const passage = (one) =>
    el("article", { class: "card" },
      note(`${one.partial ? "Part of document" : "Document"} ${number(one.number)}`),
      el("p", { class: "passage", dir: "auto", onpointerup: offerSelection }, one.parts.map(part)));
  form.element.classList.add("floating");
  const element = el("section", { class: "documents" },
    note("A sample from across the corpus. Click a wrong name or select a missed one, to decide on it below."),
    report.passages.map(passage), form.element);
  return { element };
}
