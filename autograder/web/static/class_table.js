// Sorts, filters and searches the class.

export function setUpClassTable(table) {
  const rows = [...table.tBodies[0].rows];
  const search = document.querySelector("#search");
  const status = document.querySelector("#status");

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const who = `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase();
      const statusFits = !status.value || row.cells[3].textContent === status.value;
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
        ? (a, b) => parseFloat(text(a) || -1) - parseFloat(text(b) || -1)
        : (a, b) => collator.compare(text(a), text(b));
      table.tBodies[0].append(...rows.sort((a, b) => sign * compare(a, b)));
    });
  }
}
