const FAMILIES_PER_PAGE = 20, HITS_PER_PAGE = 15, SAMPLES_WITH_LEVEL_NAMES = 6;

function drawHeatMap(first = 0) {
  const round = shownRound(), words = byId("family-filter").value.trim().toLowerCase();
  const totals = families.map(() => 0);
  let most = 1;
  for (const sample of samples) {
    for (const [family, count] of Object.entries(sample.counts[round])) {
      totals[family] += count;
      most = Math.max(most, count);
    }
  }
  const listed = [...families.keys()].filter((family) => totals[family] && families[family].words.includes(words));
  listed.sort((a, b) => totals[b] - totals[a] || a - b);

  const cell = (family, sample, index) => {
    if (sample.failed) return html("td", { class: "failure" }, "NA");
    const count = sample.counts[round][family] ?? 0, heat = Math.log1p(count) / Math.log1p(most);
    const style = `background: hsl(205 70% ${97 - 67 * heat}%); color: ${heat > 0.62 ? "white" : "inherit"}`;
    const title = `${families[family].name} in ${sample.name}: ${count}`;
    return html("td", { style, title, onclick: () => listFamily(family, index) }, count || "");
  };
  const rows = paged(byId("family-pages"), listed, first, FAMILIES_PER_PAGE, drawHeatMap).map((family) => {
    const { name, description } = families[family];
    return html("tr", {}, html("th", { title: description }, name),
      samples.map((sample, index) => cell(family, sample, index)), html("td", { class: "description" }, description));
  });
  const names = samples.map((sample) => html("th", { title: sample.name }, html("span", {}, sample.name)));
  byId("heat").classList.toggle("many", samples.length > SAMPLES_WITH_LEVEL_NAMES);
  byId("heat").replaceChildren(html("thead", {}, html("tr", {}, html("th", {}), names)), html("tbody", {}, rows));
}

const proteinName = (hit) => samples[hits.sample[hit]].proteins[hits.protein[hit]];
const familyOf = (hit) => families[hits.family[hit]];
const HIT_COLUMNS = [
  { title: "sample", key: (hit) => hits.sample[hit], text: (hit) => samples[hits.sample[hit]].name },
  { title: "protein", key: (hit) => hits.sample[hit] * 2 ** 32 + hits.protein[hit], text: proteinName },
  { title: "family", key: (hit) => familyOf(hit).rank, text: (hit) => familyOf(hit).name },
  { title: "accession", key: (hit) => familyOf(hit).accessionRank, text: (hit) => familyOf(hit).accession },
  { title: "from", key: (hit) => hits.start[hit], number: true },
  { title: "to", key: (hit) => hits.end[hit], number: true },
  { title: "bits", key: (hit) => hits.score[hit], text: (hit) => hits.score[hit].toFixed(1), number: true },
  { title: "E-value", key: (hit) => hits.logE[hit], text: evalueText, number: true },
  { title: "threshold", key: (hit) => hits.threshold[hit], text: (hit) => data.thresholds[hits.threshold[hit]] },
];
for (const [field, rank] of [["name", "rank"], ["accession", "accessionRank"]]) {
  const { compare } = new Intl.Collator("en");
  [...families].sort((a, b) => compare(a[field], b[field])).forEach((family, at) => (family[rank] = at));
}
const hitView = { column: HIT_COLUMNS[7], direction: 1, family: null, sorted: null, listed: [] };

function sortHits() {
  const keys = new Float64Array(hitCount), order = new Uint32Array(hitCount);
  for (let hit = 0; hit < hitCount; hit++) {
    keys[hit] = hitView.direction * hitView.column.key(hit);
    order[hit] = hit;
  }
  hitView.sorted = order.sort((a, b) => keys[a] - keys[b] || a - b);
  const heading = (column) => {
    const isSorted = column === hitView.column;
    const onclick = () => {
      Object.assign(hitView, { column, direction: isSorted ? -hitView.direction : 1 });
      sortHits();
    };
    const sort = isSorted ? (hitView.direction > 0 ? "ascending" : "descending") : "none";
    return html("th", { class: column.number ? "number" : "", "aria-sort": sort, onclick }, column.title);
  };
  byId("hit-table").tHead.replaceChildren(html("tr", {}, HIT_COLUMNS.map(heading)));
  filterHits();
}

function filterHits() {
  const words = byId("hit-filter").value.trim().toLowerCase(), round = shownRound();
  const sample = Number(byId("hit-sample").value), evalue = parseFloat(byId("hit-evalue").value);
  const mostLogE = evalue > 0 ? Math.log10(evalue) : Infinity;
  const familyFits = families.map((family) => family.words.includes(words));
  const proteinFits = words && samples.map((s) => s.proteins.map((name) => name.toLowerCase().includes(words)));
  hitView.listed = hitView.sorted.filter((hit) =>
    hits.round[hit] === round && hits.logE[hit] <= mostLogE &&
    (sample < 0 || hits.sample[hit] === sample) &&
    (hitView.family === null || hits.family[hit] === hitView.family) &&
    (familyFits[hits.family[hit]] || proteinFits[hits.sample[hit]][hits.protein[hit]]));
  byId("hit-family").hidden = hitView.family === null;
  byId("hit-family").textContent = `${families[hitView.family]?.name} ×`;
  drawHits(0);
}

function drawHits(first) {
  const page = paged(byId("hit-pages"), hitView.listed, first, HITS_PER_PAGE, drawHits);
  const row = (hit) => {
    const onclick = (event) => {
      document.querySelector("tr.chosen")?.classList.remove("chosen");
      event.currentTarget.classList.add("chosen");
      chooseHit(hit);
    };
    return html("tr", { title: familyOf(hit).description, onclick }, HIT_COLUMNS.map((column) =>
      html("td", { class: column.number ? "number" : "" }, (column.text ?? column.key)(hit))));
  };
  byId("hit-table").tBodies[0].replaceChildren(...page.map(row));
  drawDiagrams(page);
}

function listFamily(family, sample) {
  hitView.family = family;
  byId("hit-sample").value = sample;
  byId("hit-filter").value = "";
  filterHits();
  drawLogo(families[family].name);
  byId("hits").scrollIntoView();
}
