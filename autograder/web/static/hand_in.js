import { typeset } from "./maths.js";

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
let shown = location.pathname;

// Shows an attempt's page in place, and goes on doing so until its feedback is there.
async function follow(address) {
  shown = address;
  history.replaceState(null, "", address);
  for (let wait = 0.3; shown === address; wait = 20) {
    const started = Date.now();
    const response = await fetch(`${address}?wait=${wait}`).catch(() => null);
    if (shown !== address) return;
    if (response?.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      document.querySelector("#news").replaceChildren(...page.querySelector("#news").childNodes);
      document.querySelector("#details").replaceWith(page.querySelector("#details"));
      typeset();
      if (!document.querySelector("[data-waiting]")) return;
    } else if (response && response.status < 500) {
      return location.reload();
    }
    if (Date.now() - started < Math.min(wait, 1) * 1000) await pause(1); // The server is busy.
  }
}

function setUpHandIn(form) {
  const problem = form.querySelector("#problem");
  const button = form.querySelector("button");

  async function send() {
    const most = Number(form.dataset.mostMb);
    if (form.file.files[0].size > most * 2 ** 20) {
      throw new Error(`This is larger than the limit of ${most} MB. Leave out data and large outputs.`);
    }
    const options = { method: "POST", body: new FormData(form), headers: { Accept: "application/json" } };
    const response = await fetch(form.action, options).catch(() => {
      throw new Error("The server did not answer, or the file has changed. Choose it again.");
    });
    const reply = await response.json().catch(() => ({ problem: `The server said ${response.status}.` }));
    if (!response.ok) throw new Error(reply.problem);
    return reply.address;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled) return;
    problem.textContent = "";
    [button.ariaDisabled, button.textContent] = ["true", "Sending…"];
    try {
      follow(await send());
      form.reset();
    } catch (error) {
      problem.textContent = `Not handed in. ${error.message.replaceAll("`", "")}`;
    }
    [button.ariaDisabled, button.textContent] = [null, "Hand in"];
  });

  // A drop just beside the box would otherwise have the browser open the file.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const { files } = event.dataTransfer;
    if (files.length > 1) problem.textContent = "Not handed in. Put several files in one zip.";
    if (files.length !== 1) return;
    form.file.files = files;
    form.requestSubmit();
  });
}

typeset();
document.querySelectorAll("form.drop").forEach(setUpHandIn);
if (document.querySelector("[data-waiting]")) follow(location.pathname);
