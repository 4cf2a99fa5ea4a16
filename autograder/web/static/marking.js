// Marks by keyboard. Keys that are pressed while the next answer loads wait for it, in order.

import { keepDraft } from "./drafts.js";
import { allSent, redraw, save } from "./saving.js";

const TYPING_PAUSE_MS = 800;
const markForm = () => document.querySelector("form[data-kind=Mark]");
let waitingKeys = null;
let typingTimer = null;

export async function saveMark(form) {
  clearTimeout(typingTimer);
  typingTimer = null;
  const reply = await save(form);
  if (!(reply && form.isConnected)) return;
  form.querySelector("#score").textContent = reply.score || "–";
  const marker = form.querySelector("#marker");
  marker.textContent = marker.dataset.me;
}

async function go(address) {
  waitingKeys ??= [];
  const form = markForm();
  if (typingTimer) saveMark(form);
  await allSent();
  if (form?.hasAttribute("data-unsaved")) {
    form.removeAttribute("data-unsaved"); // The failure has been shown, so a second try may leave.
    waitingKeys = null; // They were meant for the next answer.
    return;
  }
  document.activeElement.blur();
  if (await redraw(address)) {
    history.pushState(null, "", document.querySelector("#marking").dataset.address);
    scrollTo(0, 0);
  }
  const keys = waitingKeys;
  waitingKeys = null;
  for (const key of keys) {
    if (waitingKeys) waitingKeys.push(key);
    else if (!press(key)) type(key);
  }
}

const isTyping = () => document.activeElement.matches("textarea, select, input:not([type=checkbox])");

// Returns whether the key was a command.
function press(key) {
  if (key === "Escape") {
    document.activeElement.blur();
    if (typingTimer) saveMark(markForm());
    return true;
  }
  const control = !isTyping() && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return false;
  if (control.matches("textarea, input:not([type=checkbox])")) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else {
    control.click();
  }
  return true;
}

function type(key) {
  const field = document.activeElement;
  if (!field.setRangeText || field.type === "checkbox") return;
  if (key === "Backspace") field.value = field.value.slice(0, -1);
  else if (key === "Enter" || [...key].length === 1) field.value += key === "Enter" ? "\n" : key;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function onClick(event) {
  const [form, control] = [markForm(), event.target.closest("a[data-key], button")];
  if (control?.matches("a") && !(event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!waitingKeys) go(control.href);
  } else if (control?.id === "nothing") {
    form.querySelectorAll("[name=item]").forEach((item) => (item.checked = false));
    form.elements.adjustment.value = "0";
    saveMark(form);
  } else if (control?.dataset.comment) {
    form.elements.comment.value = `${form.elements.comment.value} ${control.dataset.comment}`.trim();
    keepDraft(form);
    saveMark(form);
  }
}

function onInput({ target }) {
  if (target.form !== markForm()) return;
  if (target.name === "item" && target.form.elements.adjustment.value === "0") {
    target.form.elements.adjustment.value = "";
  }
  if (target.type === "checkbox") return saveMark(target.form);
  clearTimeout(typingTimer);
  typingTimer = setTimeout(saveMark, TYPING_PAUSE_MS, target.form);
}

export function setUpMarking() {
  history.replaceState(null, "", document.querySelector("#marking").dataset.address);
  addEventListener("popstate", () => allSent().then(() => redraw(location.href)));
  addEventListener("pagehide", () => typingTimer && saveMark(markForm()));
  document.addEventListener("click", onClick);
  document.addEventListener("input", onInput);
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (waitingKeys) waitingKeys.push(event.key);
    if (waitingKeys || press(event.key)) event.preventDefault();
  });
}
