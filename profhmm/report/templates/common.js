// Text reaches the page only through text nodes and attributes, never as markup.
const byId = (id) => document.getElementById(id);
const thousands = (number) => Math.round(number).toLocaleString("en");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// `choices` are [value, label] pairs.
function offer(select, choices) {
  select.replaceChildren();
  for (const [value, label] of choices) select.append(html("option", { value }, label));
}

// Draws the page buttons, and returns the items of the page that starts at `first`.
function paged(holder, items, first, size, turnTo) {
  const last = Math.min(first + size, items.length);
  const button = (label, to) => {
    const node = html("button", { onclick: () => turnTo(to) }, label);
    node.disabled = to < 0 || to >= items.length;
    return node;
  };
  const range = items.length ? `${thousands(first + 1)}–${thousands(last)} of ${thousands(items.length)}` : "none";
  holder.replaceChildren(range, button("previous", first - size), button("next", last));
  return Array.from(items.slice(first, last));
}

// A round distance between ticks, for at most about `most` of them.
function tickStep(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  return power * [1, 2, 5, 10].find((factor) => span / (power * factor) <= most);
}

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await unpack(byId("data").textContent);
const samples = data.samples;
const families = data.families.map(([name, accession, description, length], index) => ({
  name, accession, description, length,
  words: `${name} ${accession} ${description}`.toLowerCase(),
  colour: `hsl(${(index * 137.5 + 205) % 360} 60% ${66 + (index % 3) * 5}%)`,
}));

// The hits of all samples as columns; a hit is an index into them.
const hitCount = samples.reduce((sum, sample) => sum + sample.hits.protein.length, 0);
const hits = { sample: new Uint32Array(hitCount) };
for (const column of Object.keys(samples[0].hits)) {
  hits[column] = new (["score", "logE"].includes(column) ? Float32Array : Uint32Array)(hitCount);
}
samples.reduce((first, sample, index) => {
  [sample.firstHit, sample.endHit] = [first, first + sample.hits.protein.length];
  hits.sample.fill(index, sample.firstHit, sample.endHit);
  for (const [column, values] of Object.entries(sample.hits)) hits[column].set(values, first);
  delete sample.hits;
  return sample.endHit;
}, 0);

const shownRound = () => Number(byId("round").value);

// The hits of a protein in the round that is shown.
function domainsOf(sample, protein) {
  if (!sample.byProtein) {
    sample.byProtein = sample.proteins.map(() => []);
    for (let hit = sample.firstHit; hit < sample.endHit; hit++) sample.byProtein[hits.protein[hit]].push(hit);
  }
  const round = shownRound();
  return sample.byProtein[protein].filter((hit) => hits.round[hit] === round);
}

function evalueText(hit) {
  return hits.logE[hit] <= -320 ? "0" : (10 ** hits.logE[hit]).toExponential(1);
}
