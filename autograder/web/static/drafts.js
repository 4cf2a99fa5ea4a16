// Whatever is typed into a decision's form stays in this tab until it has been saved.

const TYPED = "textarea, input:not([type=hidden], [type=checkbox])";

export function nameOf(form) {
  const { kind, subject, question } = form.elements;
  return JSON.stringify([form.action, kind.value, subject.value, question.value]);
}

export function typedInto(form) {
  return JSON.stringify([...form.querySelectorAll(TYPED)].map((field) => field.value));
}

// It keeps the version that was typed against, so that a later change by someone else is noticed.
export function keepDraft(form) {
  const draft = { typed: typedInto(form), seen: form.elements.seen.value };
  sessionStorage.setItem(nameOf(form), JSON.stringify(draft));
}

export function dropDraft(form) {
  sessionStorage.removeItem(nameOf(form));
}

export function restoreDrafts() {
  for (const form of document.querySelectorAll("form[data-kind]")) {
    const draft = JSON.parse(sessionStorage.getItem(nameOf(form)));
    if (!draft) continue;
    if (draft.typed === typedInto(form)) {
      dropDraft(form);
      continue;
    }
    const values = JSON.parse(draft.typed);
    form.querySelectorAll(TYPED).forEach((field, place) => (field.value = values[place] ?? ""));
    form.elements.seen.value = draft.seen;
    form.closest("details")?.toggleAttribute("open", true);
    tell(form, "Not saved yet.", "faint");
  }
}

export function tell(form, text, look) {
  Object.assign(form.querySelector("[role=status]"), { textContent: text, className: look });
}
