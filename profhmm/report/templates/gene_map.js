const LEAST_SPAN = 300, MOST_CONTIGS_OFFERED = 2000;
const STRAND_Y = { 1: 52, [-1]: 94 };
const map = { sample: null, contig: 0, genes: [], from: 0, span: 1 };

function geneAt(sample, index) {
  const exons = sample.genes.exons[index], protein = sample.genes.protein[index];
  return { exons, protein, start: exons[0], end: exons.at(-1), strand: sample.genes.strand[index] };
}

// Without `contig`, the sample's longest.
function openContig(sampleIndex, contig) {
  const sample = (map.sample = samples[sampleIndex]);
  const longest = [...sample.contigs.keys()].sort((a, b) => sample.contigs[b][1] - sample.contigs[a][1]);
  map.contig = contig ?? longest[0];
  const offered = new Set([...longest.slice(0, MOST_CONTIGS_OFFERED), map.contig]);
  offer(byId("map-contig"), [...offered].map((index) => [index, sample.contigs[index][0]]));
  [byId("map-sample").value, byId("map-contig").value] = [sampleIndex, map.contig];
  map.genes = sample.genes.contig.flatMap((own, index) => (own === map.contig ? [geneAt(sample, index)] : []));
  moveMap(0, Infinity);
}

function moveMap(from, span) {
  // A gene across the origin of a circular contig ends past its length.
  const length = Math.max(map.sample.contigs[map.contig][1], map.genes.at(-1)?.end ?? 0);
  map.span = Math.min(Math.max(span, LEAST_SPAN), length);
  map.from = Math.min(Math.max(from, 0), length - map.span);
  drawMap();
}

function zoomMap(factor, fixed = 0.5) {
  const span = Math.max(map.span * factor, LEAST_SPAN);
  moveMap(map.from + (map.span - span) * fixed, span);
}

function drawGene(pen, gene, x) {
  const domains = domainsOf(map.sample, gene.protein), y = STRAND_Y[gene.strand];
  const strongest = domains.reduce((a, b) => (hits.score[b] > hits.score[a] ? b : a), domains[0]);
  const left = x(gene.start - 1), right = x(gene.end), tip = gene.strand > 0 ? gene.exons.length - 2 : 0;
  pen.fillStyle = domains.length ? familyOf(strongest).colour : "#e3e7ea";
  pen.strokeStyle = "#4b5863";
  if (right - left < 3) return pen.fillRect(left, y - 10, Math.max(right - left, 0.5), 20);
  for (let at = 0; at < gene.exons.length; at += 2) {
    const ends = [x(gene.exons[at] - 1), x(gene.exons[at + 1])];
    const [tail, head] = gene.strand > 0 ? ends : [ends[1], ends[0]];
    const neck = head - (at === tip ? gene.strand * Math.min(9, ends[1] - ends[0]) : 0);
    const outline = new Path2D(`M${tail},${y - 10}H${neck}L${head},${y}L${neck},${y + 10}H${tail}Z`);
    pen.fill(outline);
    pen.stroke(outline);
    if (at) pen.stroke(new Path2D(`M${x(gene.exons[at - 1])},${y}H${ends[0]}`));
  }
  const from = Math.max(left, 0), to = Math.min(right, pen.canvas.clientWidth);
  pen.fillStyle = "#1f2933";
  if (domains.length) pen.fillText(fitted(familyOf(strongest).name, to - from), (from + to) / 2, y + (gene.strand > 0 ? -15 : 24));
}

function drawMap() {
  const canvas = byId("map"), pen = canvas.getContext("2d"), width = canvas.clientWidth;
  [canvas.width, canvas.height] = [width * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center" });
  const x = (base) => ((base - map.from) / map.span) * width, end = map.from + map.span;
  const step = Math.max(1, tickStep(map.span, 9));
  for (let base = step * (Math.floor(map.from / step) + 1); base < end; base += step) {
    pen.fillStyle = "#dde3e8";
    pen.fillRect(x(base), 16, 1, 110);
    pen.fillStyle = "#5b6873";
    pen.fillText(thousands(base), x(base), 12);
  }
  pen.fillStyle = "#aab4bc";
  pen.fillRect(0, 72, width, 2);
  for (const gene of map.genes) if (gene.end > map.from && gene.start <= end) drawGene(pen, gene, x);
  byId("map-range").textContent = `${thousands(map.from + 1)}–${thousands(end)}`;
}

function describeGene(gene) {
  const names = domainsOf(map.sample, gene.protein).map((hit) => familyOf(hit).name);
  const place = `${thousands(gene.start)}–${thousands(gene.end)} (${gene.strand > 0 ? "+" : "−"})`;
  byId("map-gene").textContent = `${map.sample.proteins[gene.protein]}, ${place}: ${names.join(", ") || "no domain"}`;
}

function showGene(sampleIndex, protein) {
  const sample = samples[sampleIndex], index = sample.genes?.protein.indexOf(protein) ?? -1;
  if (index < 0) return;
  const gene = geneAt(sample, index), span = Math.max(20000, 2 * (gene.end - gene.start));
  openContig(sampleIndex, sample.genes.contig[index]);
  moveMap((gene.start + gene.end - span) / 2, span);
  describeGene(gene);
}

function startGeneMap() {
  const genomes = [...samples.keys()].filter((index) => samples[index].contigs?.length);
  if (!genomes.length) return byId("genes").replaceChildren(html("h2", {}, "Gene map"), "There is no genome to show.");
  const canvas = byId("map"), across = (event) => event.offsetX / canvas.clientWidth;
  offer(byId("map-sample"), genomes.map((index) => [index, samples[index].name]));
  byId("map-sample").onchange = (event) => openContig(Number(event.target.value));
  byId("map-contig").onchange = (event) => openContig(Number(byId("map-sample").value), Number(event.target.value));
  byId("zoom-in").onclick = () => zoomMap(0.5);
  byId("zoom-out").onclick = () => zoomMap(2);
  byId("zoom-all").onclick = () => moveMap(0, Infinity);
  canvas.ondblclick = (event) => zoomMap(0.25, across(event));
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomMap(event.deltaY > 0 ? 1.3 : 1 / 1.3, across(event));
  };
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (event.buttons) return moveMap(map.from - (event.movementX / canvas.clientWidth) * map.span, map.span);
    const base = map.from + across(event) * map.span;
    const gene = map.genes.find((g) => g.start <= base && base <= g.end && Math.abs(STRAND_Y[g.strand] - event.offsetY) < 14);
    if (gene) describeGene(gene);
  };
  addEventListener("resize", drawMap);
  openContig(genomes[0]);
  moveMap(0, 50000);
}
