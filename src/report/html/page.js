// Filters the findings, opens what a link leads to, and opens everything for printing.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  const panel = target?.closest(".panel");
  if (!panel) return;
  panel.open = true;
  target.scrollIntoView();
  (target === panel ? panel.querySelector("summary") : target).focus({ preventScroll: true });
}

function setUpFilters(form) {
  const findings = all(".finding").map((element) => {
    const { rule, severity } = element.closest(".rule").dataset;
    const name = element.closest(".panel").dataset.name ?? "";
    return { element, rule, severity, text: `${name} ${rule} ${element.textContent}`.toLowerCase() };
  });
  const cells = all(".cell").map((cell) => ({ cell, hash: cell.hash }));
  const visible = (root) => all(".finding:not([hidden])", root).length;

  function apply() {
    const chosen = new FormData(form);
    const severities = chosen.getAll("severity");
    const rule = chosen.get("rule");
    const words = chosen.get("text").toLowerCase().split(/\s+/).filter(Boolean);
    const filtering = Boolean(rule || words.length || form.querySelector("[name=severity]:not(:checked)"));
    for (const finding of findings) {
      finding.element.hidden = !(
        severities.includes(finding.severity) &&
        (!rule || finding.rule === rule) &&
        words.every((word) => finding.text.includes(word))
      );
    }
    for (const part of all(".narrows")) part.hidden = filtering && !visible(part);
    for (const part of all(".unfiltered, #grid tfoot")) part.hidden = filtering;
    for (const row of all("[data-for]")) row.hidden = document.getElementById(row.dataset.for).hidden;
    for (const { cell, hash } of cells) {
      const step = document.getElementById(hash.slice(1));
      cell.querySelector("small").textContent = filtering && !step.hidden ? `${visible(step)} shown` : "";
      if (step.hidden) cell.removeAttribute("href");
      else cell.href = hash;
    }
    document.getElementById("shown").textContent = filtering
      ? `Showing ${visible(document)} of ${findings.length} findings.`
      : "";
  }

  form.hidden = false;
  form.addEventListener("input", apply);
  // The event comes before the fields are reset.
  form.addEventListener("reset", () => setTimeout(apply));
  form.addEventListener("submit", (event) => event.preventDefault());
  // Going back to the page restores the fields without an event.
  addEventListener("pageshow", apply);
}

const filters = document.getElementById("filters");
if (filters) setUpFilters(filters);

// A click too, since following the same link twice changes no hash.
addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all("details:not([open])");
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});
