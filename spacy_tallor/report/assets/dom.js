// The report's content, and elements to show it in. Strings only ever become text nodes.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("content").textContent);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return put(element, children);
}

function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...text) => el("p", { class: "quiet" }, text);
const key = (name) => el("kbd", { "aria-hidden": "true" }, name);
const button = (onclick, text, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, text);
const options = (values) => values.map((value) => el("option", { value }, value));

const number = (value) => value.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const points = (share) => (100 * share).toFixed(1);
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const folded = (text) => text.normalize("NFKC").toLowerCase();
const clamp = (index, length) => Math.max(0, Math.min(index, length - 1));

// Green and red come late, as they also stand for decisions.
const HUES = [215, 35, 280, 175, 325, 70, 245, 130, 0];

function tinted(element, label) {
  element.classList.add("tinted");
  const index = Math.max(0, report.labels.indexOf(label));
  const hue = HUES[index % HUES.length] + 17 * Math.floor(index / HUES.length);
  element.style.setProperty("--hue", hue);
  return element;
}

const chip = (label, ...more) => tinted(el("span", { class: "chip" }, label, more), label);

function figures(headings, rows) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  const head = el("thead", {}, line("th", headings));
  const body = el("tbody", {}, rows.map((cells) => line("td", cells)));
  return el("div", { class: "card figures" }, el("table", {}, head, body));
}
