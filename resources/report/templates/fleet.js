const form = document.getElementById("filters");
const list = document.getElementById("fleet");
const tiles = [...document.querySelectorAll(".counts button")];
const rows = [...list.tBodies[0].rows].map((element, rank) => ({
  element,
  rank,
  ...element.dataset,
  name: element.querySelector("a").textContent,
  text: element.textContent.toLowerCase(),
}));

function filter() {
  const { search, family, site, changed, late } = form.elements;
  const words = search.value.toLowerCase().split(/\s+/);
  const statuses = tiles.filter((tile) => tile.getAttribute("aria-pressed") === "true").map((tile) => tile.value);
  let shown = 0;
  for (const row of rows) {
    const matches =
      words.every((word) => row.text.includes(word)) &&
      (!statuses.length || statuses.includes(row.status)) &&
      (!family.value || family.value === row.family) &&
      (!site.value || site.value === row.site) &&
      (!changed.checked || "change" in row) &&
      (!late.checked || "late" in row);
    row.element.hidden = !matches;
    shown += matches;
  }
  form.elements.shown.value = shown < rows.length ? `${shown} of ${rows.length} shown` : "";
  document.getElementById("nothing").hidden = shown > 0;
}

const names = new Intl.Collator(undefined, { numeric: true });
const news = (row) => ["better", "new", "lost", "worse"].indexOf(row.change);
const age = (row) => (isNaN(row.age) ? -1 : Number(row.age));
const orders = {
  rank: (a, b) => a.rank - b.rank,
  name: (a, b) => names.compare(a.name, b.name),
  age: (a, b) => age(b) - age(a),
  change: (a, b) => news(b) - news(a),
};

function sort(button) {
  const heading = button.parentElement;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  list.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  rows.sort((a, b) => sign * orders[button.value](a, b) || a.rank - b.rank);
  list.tBodies[0].replaceChildren(...rows.map((row) => row.element));
}

for (const tile of tiles) {
  tile.onclick = () => {
    tile.setAttribute("aria-pressed", tile.getAttribute("aria-pressed") !== "true");
    filter();
  };
}
for (const button of list.tHead.querySelectorAll("button")) button.onclick = () => sort(button);
form.oninput = filter;
form.onsubmit = (event) => event.preventDefault();
form.hidden = false;
// On the way back from a unit's page, the browser refills the form without an input event.
addEventListener("pageshow", () => setTimeout(filter));
