// Sets each formula with KaTeX. One that it cannot read keeps the server's MathML.

let loading;

function load() {
  const href = new URL("katex/katex.min.css", import.meta.url);
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
  return import("./katex/katex.min.js");
}

export async function typeset() {
  const formulas = document.querySelectorAll("math[alttext]");
  if (!formulas.length) return;
  await (loading ??= load());
  // Jupyter knows these too. A formula's own definitions last for this page alone.
  const macros = { "\\mbox": "\\text{#1}", "\\label": "\\hphantom{}\\@firstoftwo{}{#1}" };
  for (const formula of formulas) {
    const latex = formula.getAttribute("alttext").replaceAll(/\{eqnarray\*?\}/g, "{align*}");
    const displayMode = formula.getAttribute("display") === "block";
    const holder = document.createElement("span");
    try {
      katex.render(latex, holder, { displayMode, macros, globalGroup: true, strict: false, maxSize: 20 });
      formula.replaceWith(holder);
    } catch {
      formula.removeAttribute("alttext");
    }
  }
}
