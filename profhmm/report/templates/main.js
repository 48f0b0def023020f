function chooseHit(hit) {
  showGene(hits.sample[hit], hits.protein[hit]);
  drawLogo(familyOf(hit).name);
}

offer(byId("round"), data.rounds.entries());
offer(byId("hit-sample"), [[-1, "all"], ...samples.map((sample, index) => [index, sample.name])]);
offer(byId("logo-family"), data.logos.map(([name]) => [name, name]));
offer(byId("curve-family"), data.curves.map(([name], index) => [index, name]));

byId("round").onchange = () => {
  drawHeatMap();
  filterHits();
  if (map.sample) drawMap();
};
byId("family-filter").oninput = () => drawHeatMap();
for (const id of ["hit-filter", "hit-sample", "hit-evalue"]) byId(id).oninput = filterHits;
byId("hit-family").onclick = () => {
  hitView.family = null;
  filterHits();
};
byId("logo-family").onchange = (event) => drawLogo(event.target.value);
byId("curve-family").onchange = drawCurve;

drawHeatMap();
sortHits();
startGeneMap();
if (logos.size) drawLogo(data.logos[0][0]);
drawCurve();
byId("loading").remove();
