// Builds the page's elements. A string only ever becomes a text node, so none is read as markup.

import { NONE } from "./format.js";

/** What would be invisible, pass for a space, or reorder its neighbours. */
export const UNSEEN = /((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/gu;

export const byId = id => document.getElementById(id);

/** A character as JSON escapes it. */
export function escapeOf(character) {
  const hex = unit => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0");
  return { "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character] ?? character.split("").map(hex).join("");
}

function nodesOf(children) {
  const visible = string =>
    string.split(UNSEEN).map((part, i) =>
      i % 2 ? el("span", { class: "escape" }, escapeOf(part)) : document.createTextNode(part));
  return children
    .flat(Infinity)
    .filter(child => child != null && child !== false)
    .flatMap(child => (child instanceof Node ? child : visible(String(child))));
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  element.append(...nodesOf(children));
  return element;
}

/** Children may be nested arrays. Null and false are left out. */
export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A key, a tag or a value. */
export const text = (string, kind = "") => el("code", { class: `text ${kind}` }, string);

export const toned = (tone, ...children) => el("span", { class: tone }, children);
export const dim = (...children) => el("p", { class: "dim" }, children);
export const badge = (tone, word) => toned(`badge ${tone}`, word);
export const note = (tone, ...children) => el("div", { class: `note ${tone}` }, children);
export const swatch = series => toned(`swatch ${series}`);

/** A column is `[heading, cellOf(row), class]`. On a phone, each cell shows its own heading. */
export function table(columns, rows, isSelected = () => false) {
  const cell = ([heading, cellOf, kind], row) => {
    const content = cellOf(row);
    return el("td", { class: kind, "data-heading": heading.textContent ?? heading, "data-none": content === NONE ? "" : null }, content);
  };
  return el("table", {},
    el("thead", {}, el("tr", {}, columns.map(([heading, , kind]) => el("th", { scope: "col", class: kind }, heading)))),
    el("tbody", {}, rows.map(row => el("tr", { class: isSelected(row) ? "selected" : null }, columns.map(column => cell(column, row))))));
}

/** A button in a list that is redrawn. The focus follows its value from row to row. */
export const pick = (value, isCurrent) =>
  el("button", { type: "button", class: "link", value, "aria-current": String(isCurrent) }, text(value));

export function onPick(parent, action) {
  parent.addEventListener("click", event => {
    const button = event.target.closest("button[value]");
    if (button) action(button.value);
  });
}

/** Changes only what differs, so that focus, selection and scrolling outlast a poll. */
export function show(parent, ...children) {
  const focused = parent.querySelector("button[value]:focus")?.value;
  patch(parent, nodesOf(children));
  [...parent.querySelectorAll("button[value]")].find(button => button.value === focused)?.focus({ preventScroll: true });
}

function patch(parent, wanted) {
  wanted.forEach((next, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(next);
    } else if (old.nodeName !== next.nodeName) {
      old.replaceWith(next);
    } else if (old instanceof Text) {
      if (old.data !== next.data) old.data = next.data;
    } else if (!old.isEqualNode(next)) {
      old.getAttributeNames().filter(name => !next.hasAttribute(name)).forEach(name => old.removeAttribute(name));
      for (const { name, value } of next.attributes) old.setAttribute(name, value);
      patch(old, [...next.childNodes]);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}
