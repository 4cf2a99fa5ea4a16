"use strict";

function setUpClassTable(table) {
  const rows = [...table.tBodies[0].rows];
  const search = document.querySelector("#search");
  const status = document.querySelector("#status");

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const who = `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase();
      const statusFits = !status.value || row.lastElementChild.textContent === status.value;
      row.hidden = !(statusFits && words.every((word) => who.includes(word)));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    document.querySelector("#shown").textContent = `${shown} of ${rows.length}`;
  }
  search.addEventListener("input", filter);
  status.addEventListener("input", filter);

  const collator = new Intl.Collator(undefined, { numeric: true });
  const headers = [...table.tHead.rows[0].cells];
  for (const header of headers) {
    header.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      headers.forEach((other) => (other.ariaSort = null));
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[header.cellIndex].textContent;
      const compare = header.matches(".number")
        ? (a, b) => (text(a) || -1) - (text(b) || -1)
        : (a, b) => collator.compare(text(a), text(b));
      table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a, b)));
    });
  }
}

function setUpMarking(form) {
  const notice = document.querySelector("#saved");
  // Saves go one at a time, because each must quote the version that the last one made.
  let saving = Promise.resolve(true);

  async function send() {
    try {
      const response = await fetch(form.action, {
        method: "POST",
        body: new URLSearchParams(new FormData(form)),
        headers: { Accept: "application/json" },
      });
      const reply = await response.json();
      if (!response.ok) throw new Error(reply.problem);
      form.elements.seen.value = reply.seen;
      document.querySelector("#score").textContent = reply.score;
      notice.textContent = "Saved.";
      notice.className = "good";
      return true;
    } catch (error) {
      notice.textContent = error instanceof TypeError ? "Not saved: no server." : error.message;
      notice.className = "note";
      return false;
    }
  }
  function save() {
    notice.textContent = "Saving…";
    saving = saving.then(send);
  }

  form.addEventListener("change", save);
  form.addEventListener("submit", (event) => {
    if (event.submitter?.name === "withdraw") return;
    event.preventDefault();
    save();
  });
  for (const button of form.querySelectorAll("[data-comment]")) {
    button.addEventListener("click", () => {
      const box = form.elements.comment;
      box.value = `${box.value} ${button.dataset.comment}`.trim();
      save();
    });
  }
  for (const link of document.querySelectorAll("a[href]")) {
    link.addEventListener("click", async (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (await saving) location.assign(link.href);
      saving = Promise.resolve(true); // The failure has been shown, so a second click may leave.
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return document.activeElement.blur();
    const typing = event.target.matches("textarea, input:not([type=checkbox])");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!control) return;
    event.preventDefault();
    if (control.matches("textarea")) control.focus();
    else control.click();
  });
}

document.querySelectorAll("#class").forEach(setUpClassTable);
document.querySelectorAll("form[data-kind=Mark]").forEach(setUpMarking);
