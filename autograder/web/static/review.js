// Staff's pages for one assignment.

import { setUpClassTable } from "./class_table.js";
import { keepDraft, restoreDrafts, tell } from "./drafts.js";
import { saveMark, setUpMarking } from "./marking.js";
import { typeset } from "./maths.js";
import { redraw, sameForm, save } from "./saving.js";

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.dataset.kind) return;
  keepDraft(form);
  tell(form, "Not saved yet.", "faint");
});

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.kind) return;
  event.preventDefault();
  if (form.dataset.kind === "Mark") return saveMark(form);
  const question = submitter?.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  const reply = await save(form, submitter);
  if (reply && (await redraw(location.href)) && sameForm(form)) tell(sameForm(form), reply.notice, "good");
  form.ariaBusy = null;
});

// A click on a line of code starts a comment on it.
document.addEventListener("click", ({ target }) => {
  const line = target.closest("[data-line]");
  const details = line?.closest(".cell").querySelector("details[id^=comment-]");
  if (!details || !getSelection().isCollapsed) return;
  details.open = true;
  details.querySelector("[name=line]").value = line.dataset.line;
  details.querySelector("[name=comment]").focus();
});

restoreDrafts();
typeset();
document.querySelectorAll("#class").forEach(setUpClassTable);
if (document.querySelector("#marking")) setUpMarking();
