const form = document.getElementById("filters");
const list = document.getElementById("fleet");
const tiles = [...document.querySelectorAll(".counts button")];
const fields = ["search", "family", "site", "changed", "evidence"].map((name) => form.elements[name]);

// Lower case, without accents, and with single spaces for all signs: "C₂H₂" is "c2h2", and "Süd-1" is "sud 1".
const fold = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();

const rows = [...list.tBodies[0].rows].map((element, rank) => {
  const name = element.querySelector("a").textContent;
  return { element, rank, name, ...element.dataset };
});
const sites = new Set([...form.elements.site.options].map((option) => fold(option.value)));

// The test of a row for a search. Each word must begin a word of the row, or lie anywhere in its name.
function searcher(query) {
  if (!query) return () => true;
  if (tiles.some((tile) => tile.value === query)) return (row) => row.status === query;
  if (sites.has(query)) return (row) => fold(row.site) === query || fold(row.name).includes(query);
  const words = query.split(" ");
  return (row) => {
    row.words ??= ` ${fold(`${row.element.textContent} ${row.findings ?? ""}`)}`;
    return words.every((word) => row.words.includes(` ${word}`) || fold(row.name).includes(word));
  };
}

const names = new Intl.Collator(undefined, { numeric: true });
const period = () => form.elements.changed.value || "week";
const news = (row) => ["better", "new", "lost", "rose", "worse"].indexOf(row[period()]);
const orders = {
  rank: (a, b) => a.rank - b.rank,
  name: (a, b) => names.compare(a.name, b.name),
  due: (a, b) => names.compare(a.due ?? "never", b.due ?? "never"),
  age: (a, b) => (b.age ?? -1) - (a.age ?? -1),
  change: (a, b) => news(b) - news(a),
};

// The view lives in the address, so that Back returns to it and it can be sent: #status=severe&sort=-age.
let view;

function readAddress() {
  view = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  for (const field of fields) {
    field.value = view.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  sort();
  filter();
}

function setView(name, value) {
  value ? view.set(name, value) : view.delete(name);
  history.replaceState(null, "", `#${view}`);
}

const statuses = () => view.get("status")?.split(" ") ?? [];

function sort() {
  const [, minus, asked] = (view.get("sort") ?? "").match(/^(-?)(.*)/);
  const key = Object.hasOwn(orders, asked) ? asked : "rank";
  list.querySelector("[aria-sort]").removeAttribute("aria-sort");
  list.querySelector(`th [value=${key}]`).parentElement.setAttribute("aria-sort", minus ? "descending" : "ascending");
  list.classList.toggle("ranked", key === "rank");
  rows.sort((a, b) => (minus ? -1 : 1) * orders[key](a, b) || a.rank - b.rank);
  const body = list.tBodies[0];
  if (rows.some((row, at) => row.element !== body.rows[at])) body.replaceChildren(...rows.map((row) => row.element));
}

function filter() {
  const [search, family, site, changed, evidence] = fields.map((field) => field.value);
  const [isFound, pressed] = [searcher(fold(search)), statuses()];
  let [shown, section] = [0, undefined];
  for (const row of rows) {
    const matches =
      (!pressed.length || pressed.includes(row.status)) &&
      (!family || family === row.family) &&
      (!site || site === row.site) &&
      (!changed || changed in row) &&
      (!evidence || (evidence === "late") === "late" in row) &&
      isFound(row);
    row.element.hidden = !matches;
    row.element.classList.toggle("first", matches && row.section !== section);
    if (matches) [shown, section] = [shown + 1, row.section];
  }
  for (const tile of tiles) tile.setAttribute("aria-pressed", pressed.includes(tile.value));
  list.dataset.period = period();
  const chosen = fields.filter((field) => field.value).map((field) => field.selectedOptions?.[0].text ?? `“${search}”`);
  const named = [pressed.join(" or "), ...chosen].filter(Boolean).join(", ");
  form.elements.shown.value = named && `${shown} of ${rows.length} shown: ${named}`;
  document.getElementById("nothing").hidden = shown > 0;
}

for (const tile of tiles) {
  tile.onclick = () => {
    const others = statuses().filter((status) => status !== tile.value);
    setView("status", (others.length < statuses().length ? others : [...others, tile.value]).join(" "));
    filter();
  };
}
for (const button of list.tHead.querySelectorAll("button")) {
  button.onclick = () => {
    setView("sort", (button.parentElement.getAttribute("aria-sort") === "ascending" ? "-" : "") + button.value);
    sort();
    filter();
  };
}
form.oninput = ({ target }) => {
  setView(target.name, target.value);
  if (target.name === "changed") sort();
  filter();
};
form.onsubmit = (event) => event.preventDefault();
form.hidden = false;
addEventListener("hashchange", readAddress);
readAddress();
