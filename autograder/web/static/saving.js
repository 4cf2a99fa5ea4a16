// Sends decisions, and redraws the page in place.

import { dropDraft, keepDraft, nameOf, restoreDrafts, tell, typedInto } from "./drafts.js";
import { typeset } from "./maths.js";

// Saves go one at a time, because each must quote the version that the last one made.
let saving = Promise.resolve();

// Resolves to the server's reply, or to null if it was not saved.
export function save(form, submitter) {
  tell(form, "Saving…", "faint");
  const sent = saving.then(() => send(form, submitter));
  saving = sent;
  return sent;
}

export const allSent = () => saving;

async function send(form, submitter) {
  const [body, typed] = [new URLSearchParams(new FormData(form)), typedInto(form)];
  if (submitter?.name) body.set(submitter.name, submitter.value);
  const options = { method: "POST", body, headers: { Accept: "application/json" }, keepalive: true };
  const response = await fetch(form.action, options).catch(() => null);
  const reply = (await response?.json().catch(() => null)) ?? { problem: "Not saved: no server." };
  form.toggleAttribute("data-unsaved", Boolean(reply.problem));
  if (reply.problem) {
    tell(form, reply.problem.replace(/^(?!Not saved)/, "Not saved. "), "note");
    if ("latest" in reply) offerChoice(form, reply.latest, submitter);
    return null;
  }
  form.elements.seen.value = reply.seen;
  if (typedInto(form) === typed) dropDraft(form);
  else keepDraft(form);
  tell(form, reply.notice, reply.notice === "Saved." ? "good" : "note hint");
  return reply;
}

// What was typed stays until its author says which is to stand.
function offerChoice(form, latest, submitter) {
  const choices = {
    "Save mine instead": () => {
      form.elements.seen.value = latest;
      form.requestSubmit(submitter);
    },
    "Show theirs": () => {
      dropDraft(form);
      redraw(location.href);
    },
  };
  for (const [textContent, onclick] of Object.entries(choices)) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent, onclick });
    form.querySelector("[role=status]").append(" ", button);
  }
}

// What is open, the scrolling, the focus and whatever is typed all stay as they were.
export async function redraw(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) {
    location.assign(address);
    return false;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const opened = [...document.querySelectorAll("details[open][id]")].map((own) => own.id);
  const side = document.querySelector("[aria-label=Verdicts]")?.scrollTop;
  const { form, name, selectionStart } = document.activeElement;
  const top = scrollY;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  opened.forEach((id) => document.getElementById(id)?.toggleAttribute("open", true));
  restoreDrafts();
  document.querySelector("[aria-label=Verdicts]")?.scrollTo(0, side);
  scrollTo(0, top);
  const field = form?.dataset.kind && name && sameForm(form)?.elements[name];
  field?.focus?.({ preventScroll: true });
  if (selectionStart != null) field?.setSelectionRange?.(selectionStart, selectionStart);
  typeset();
  return true;
}

export function sameForm(old) {
  return [...document.querySelectorAll("form[data-kind]")].find((own) => nameOf(own) === nameOf(old));
}
