const LETTER_WIDTH = 7;

// As much of the text as fits in so many pixels.
function fitted(text, pixels) {
  const room = Math.floor(pixels / LETTER_WIDTH);
  return text.length <= room ? text : room > 3 ? `${text.slice(0, room - 1)}…` : "";
}

function domainShape(hit, x, y) {
  const family = familyOf(hit), left = x(hits.start[hit] - 1), right = x(hits.end[hit]);
  const radius = Math.min(9, (right - left) / 2), slack = family.length / 10;
  const before = hits.hmmFrom[hit] - 1 < slack ? radius : 0;
  const after = family.length - hits.hmmTo[hit] < slack ? radius : 0;
  const d = `M${left + before},${y - 9}H${right - after}a${after},9 0 0 1 0,18H${left + before}a${before},9 0 0 1 0,-18`;
  return svg("g", {},
    svg("title", {}, `${family.name} ${hits.start[hit]}–${hits.end[hit]}, E = ${evalueText(hit)}\n${family.description}`),
    svg("path", { d, fill: family.colour, stroke: "#4b5863" }),
    svg("text", { x: (left + right) / 2, y: y + 4, "text-anchor": "middle" }, fitted(family.name, right - left - 4)));
}

function drawDiagrams(page) {
  const WIDTH = 1130, MARGIN = 250, ROW = 28;
  const proteins = [...new Map(page.map((hit) => [HIT_COLUMNS[1].key(hit), hit])).values()];
  const lengthOf = (hit) => samples[hits.sample[hit]].lengths[hits.protein[hit]];
  const longest = Math.max(...proteins.map(lengthOf));
  const x = (residue) => MARGIN + (residue / longest) * (WIDTH - MARGIN - 70);
  const rows = proteins.map((hit, row) => {
    const sample = samples[hits.sample[hit]], y = ROW * (row + 0.5), end = x(lengthOf(hit));
    return svg("g", {},
      svg("text", { x: 0, y: y + 4 }, svg("title", {}, `${sample.name}: ${proteinName(hit)}`), fitted(proteinName(hit), MARGIN - 12)),
      svg("path", { d: `M${MARGIN},${y}H${end}`, stroke: "#aab4bc", "stroke-width": 4 }),
      svg("text", { x: end + 6, y: y + 4, fill: "#5b6873" }, `${thousands(lengthOf(hit))} aa`),
      domainsOf(sample, hits.protein[hit]).map((domain) => domainShape(domain, x, y)));
  });
  byId("diagrams").replaceChildren(rows.length ? svg("svg", { viewBox: `0 0 ${WIDTH} ${ROW * rows.length}` }, rows) : "No hits.");
}

const logos = new Map(data.logos);

function drawLogo(name) {
  byId("logo-family").value = name;
  byId("logo").hidden = !logos.has(name);
  if (logos.has(name)) byId("logo").src = `data:image/svg+xml,${encodeURIComponent(logos.get(name))}`;
  byId("logo-note").textContent = logos.has(name)
    ? "The profile as the first round searched with it."
    : `The report holds the logos of the commonest families. "profhmm logo" draws that of ${name}.`;
}

function drawCurve() {
  const curve = data.curves[byId("curve-family").value];
  if (!curve) {
    byId("curve-family").parentNode.hidden = true;
    byId("curve").textContent = "No profile was trained or refined in this run.";
    return;
  }
  const WIDTH = 640, HEIGHT = 230, LEFT = 90, BOTTOM = 190, steps = curve[1];
  // Each round has weights of its own, so its likelihoods compare only with each other.
  const values = steps.map(([round, value]) => value - steps.find(([own]) => own === round)[1]);
  const step = tickStep(Math.max(Math.max(...values) - Math.min(...values), 5), 5);
  const low = step * Math.floor(Math.min(...values) / step), high = step * (Math.floor(Math.max(...values) / step) + 1);
  const x = (iteration) => LEFT + ((iteration - 1) / Math.max(values.length - 1, 1)) * (WIDTH - LEFT - 20);
  const y = (value) => BOTTOM - ((value - low) / (high - low)) * (BOTTOM - 10);
  const label = (text, x, y, anchor, more) => svg("text", { x, y, "text-anchor": anchor, fill: "#5b6873", ...more }, text);
  const parts = [
    label("iteration; each line is one round of Baum-Welch", (LEFT + WIDTH) / 2, HEIGHT - 4, "middle"),
    label("log-likelihood gained, nats", -BOTTOM / 2, 12, "middle", { transform: "rotate(-90)" }),
  ];
  for (let value = low; value <= high; value += step) {
    parts.push(svg("path", { d: `M${LEFT},${y(value)}H${WIDTH - 20}`, stroke: "#dde3e8" }));
    parts.push(label(thousands(value), LEFT - 8, y(value) + 4, "end"));
  }
  const every = Math.max(1, tickStep(values.length, 10)), points = values.map((value, at) => [x(at + 1), y(value)]);
  for (let at = every; at <= values.length; at += every) parts.push(label(at, x(at), BOTTOM + 17, "middle"));
  const d = points.map((point, at) => (steps[at][0] === steps[at - 1]?.[0] ? "L" : "M") + point).join("");
  parts.push(svg("path", { d, fill: "none", stroke: "#0072b2", "stroke-width": 2 }));
  parts.push(...points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3, fill: "#0072b2" })));
  byId("curve").replaceChildren(svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, style: `max-width: ${WIDTH}px` }, parts));
}
