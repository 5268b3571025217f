"use strict";
const form = document.getElementById("filters");
const boxes = [...form.querySelectorAll("[type=checkbox]")];
const search = form.querySelector("[type=search]");
const links = [...document.querySelectorAll(".link")];
const texts = new Map();

function textOf(link) {
  if (!texts.has(link)) {
    const heading = link.closest("section").firstElementChild;
    texts.set(link, `${heading.textContent} ${link.textContent}`.toLowerCase());
  }
  return texts.get(link);
}

function filter() {
  const wanted = boxes.filter((box) => box.checked).map((box) => box.value);
  const phrase = search.value.trim().toLowerCase();
  for (const link of links) {
    link.hidden = !wanted.includes(link.dataset.verdict) || (phrase && !textOf(link).includes(phrase));
  }
  for (const part of document.querySelectorAll(".chain, section")) {
    part.hidden = !part.querySelector(".link:not([hidden])");
  }
  const shown = links.filter((link) => !link.hidden).length;
  form.querySelector("output").value = shown < links.length ? `${shown} of ${links.length} shown` : "";
}

function showAll() {
  form.reset();
  filter();
}

function visit(link, opened) {
  if (link.hidden) showAll();
  link.open ||= opened;
  link.firstElementChild.focus({ preventScroll: true });
  link.scrollIntoView({ block: opened ? "center" : "nearest" });
}

// From the link in focus to the next one that suits, round the ends.
function move(step, onlySuspects) {
  const order = step > 0 ? links : [...links].reverse();
  const next = order.indexOf(document.activeElement.closest(".link")) + 1;
  const suits = (link) => (onlySuspects ? link.dataset.verdict === "suspect" : !link.hidden);
  const found = [...order.slice(next), ...order.slice(0, next)].find(suits);
  if (found) visit(found, onlySuspects);
}

const keys = {
  j: () => move(1, false),
  k: () => move(-1, false),
  n: () => move(1, true),
  p: () => move(-1, true),
  "/": () => search.focus(),
  Escape: () => {
    showAll();
    search.blur();
  },
  ...Object.fromEntries(boxes.map((box, index) => [index + 1, () => box.click()])),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = event.target === search && event.key !== "Escape";
  const act = isTyping ? event.key === "Enter" && keys.j : keys[event.key];
  if (act) {
    event.preventDefault();
    act();
  }
});

function follow(hash) {
  const link = document.getElementById(hash.slice(1));
  if (links.includes(link)) visit(link, true);
}

document.getElementById("suspects").addEventListener("click", (event) => {
  if (event.target.hash) {
    event.preventDefault();
    follow(event.target.hash);
  }
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => follow(location.hash));
form.hidden = document.getElementById("keys").hidden = false;
filter();
follow(location.hash);
