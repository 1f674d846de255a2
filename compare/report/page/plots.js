// Draws the figures that plots.py made, in the page's theme, and the scatter of any two solvers.
const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
const currentSet = () => data.sets[byId("plot-set").selectedIndex];

function draw(place, traces, layout) {
  const axis = { gridcolor: colour("--line"), linecolor: colour("--line"), zerolinecolor: colour("--line"), automargin: true };
  const themed = {
    paper_bgcolor: colour("--page"),
    plot_bgcolor: colour("--page"),
    font: { family: "system-ui, sans-serif", size: 12, color: colour("--ink") },
    margin: { l: 10, r: 15, t: 10, b: 10 },
    showlegend: traces[0].type !== "box",
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    hoverlabel: { namelength: -1 },
    // On a phone a drag must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
  return Plotly.react(place, traces, structuredClone(themed), { responsive: true, displayModeBar: false });
}

function spellTime(seconds) {
  const [scale, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]].find(([s]) => seconds >= 0.9995 * s) ?? [1e-9, "ns"];
  return `${Number((seconds / scale).toPrecision(3))} ${unit}`;
}

function drawScatter() {
  const { solvers, puzzles, note } = currentSet().scatter;
  const [across, up] = ["scatter-x", "scatter-y"].map((id) => solvers[byId(id).selectedIndex]);
  const logs = [...across.times, ...up.times].filter(Boolean).map(Math.log10);
  const [low, high] = logs.length ? [Math.min(...logs) - 0.2, Math.max(...logs) + 0.3] : [-1, 1];
  const margin = 0.04 * (high - low);
  const edge = 10 ** (high + margin);
  const trace = (color, symbol) => ({
    x: [], y: [], text: [], mode: "markers", hoverinfo: "text", marker: { color, symbol, size: 6, opacity: 0.7 },
  });
  const traces = [trace(across.color, across.symbol), trace(up.color, up.symbol), trace(colour("--ink"), "x")];
  const spell = (solver, i) => `${solver.name}: ${solver.failures[i] ?? spellTime(solver.times[i])}`;
  puzzles.forEach((index, i) => {
    const [x, y] = [across, up].map((solver) => solver.times[i] ?? (i in solver.failures ? edge : null));
    if (x === null || y === null) return;
    const points = traces[x === edge || y === edge ? 2 : x <= y ? 0 : 1];
    points.x.push(x);
    points.y.push(y);
    points.text.push(`#${index}<br>${spell(across, i)}<br>${spell(up, i)}`);
  });
  const ticks = [];
  for (let power = Math.floor(low); power < high; power++) {
    const steps = (high - low > 2.5 ? [1] : [1, 2, 5]).map((step) => step * 10 ** power);
    ticks.push(...steps.filter((tick) => Math.log10(tick) < high - 2 * margin));
  }
  const side = (solver) => ({
    type: "log",
    title: { text: solver.name },
    range: [low, high + 2 * margin],
    tickvals: [...ticks, edge],
    ticktext: [...ticks.map(spellTime), "failed"],
  });
  const diagonal = { type: "line", xref: "paper", yref: "paper", x0: 0, y0: 0, x1: 1, y1: 1, line: { color: colour("--faint"), width: 1 } };
  byId("scatter-note").textContent = note;
  return draw(byId("scatter"), traces, { xaxis: side(across), yaxis: side(up), showlegend: false, shapes: [diagonal] });
}

async function drawSet() {
  const set = currentSet();
  for (const old of byId("figures").querySelectorAll("figure:not(#pair)")) {
    Plotly.purge(old.querySelector(".plot"));
    old.remove();
  }
  const plots = set.figures.map((figure, i) => {
    const plot = element("div", "plot");
    const frame = element("figure", "", element("h3", "", figure.title), plot, element("figcaption", "note", figure.note));
    byId("figures").insertBefore(frame, i < 3 ? byId("pair") : null);
    return plot;
  });
  const labels = set.scatter.solvers.map((solver) => solver.label);
  byId("pair").hidden = labels.length < 2;
  ["scatter-x", "scatter-y"].forEach((id, i) => {
    byId(id).replaceChildren(...labels.map((label) => new Option(label)));
    byId(id).selectedIndex = i;
    byId(id).onchange = drawScatter;
  });
  if (labels.length > 1) await drawScatter();
  for (const [i, figure] of set.figures.entries()) {
    await new Promise((resolve) => setTimeout(resolve)); // the page stays usable meanwhile
    if (!plots[i].isConnected) return; // another set has been chosen
    await draw(plots[i], figure.data, figure.layout);
  }
  document.body.dataset.drawn = byId("plot-set").selectedIndex;
}

if (data.sets.length) {
  byId("plot-set").onchange = drawSet;
  matchMedia("(prefers-color-scheme: dark)").onchange = drawSet;
  drawSet();
} else {
  byId("pair").hidden = true;
}
