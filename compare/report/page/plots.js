// Draws and saves the figures that compare.report.plots made. They are laid out for paper, and the style sheet
// gives them the page's theme.
const currentGroup = () => data.groups[byId("plot-group").selectedIndex];
const SAVED_WIDTH = 720; // px, so that the text is 8 pt across the width of a page
const chosen = []; // the two solvers chosen for the scatter plot, which stay chosen when the group changes

const PHONE_WIDTH = 480; // px; a narrower plot gives up some text to keep room for its marks

async function draw(plot, { data: traces, layout }) {
  // On a phone a drag must scroll the page.
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
  const config = { responsive: true, displayModeBar: false, doubleClick: "reset", showTips: false };
  const shown = { ...structuredClone(layout), dragmode };
  plot.forPaper = innerWidth < PHONE_WIDTH && { data: traces, layout };
  if (plot.forPaper) fitPhone(shown);
  // The plot is drawn anew and not updated. After an update, a double-click would return to the previous plot's range.
  await Plotly.newPlot(plot, traces, shown, config);
  plot.on("plotly_relayout", (change) => change.autosize || spaceTicks(plot));
}

function fitPhone(layout) {
  layout.font.size = 11;
  Object.assign(layout.margin, { l: 40, r: 12 });
  layout.legend.font = { size: 10 };
  layout.xaxis.title.font.size = layout.yaxis.title.font.size = 11;
  if (layout.yaxis2) layout.yaxis2.visible = false;
  const { xaxis } = layout;
  if (xaxis.type === "log" && typeof xaxis.dtick === "number") xaxis.dtick = Math.ceil((xaxis.range[1] - xaxis.range[0]) / 4);
  if (xaxis.dtick === "D2" && xaxis.range[1] - xaxis.range[0] > 2) xaxis.dtick = 1;
}

// The step that styles.py gives to a log axis with this range.
function tickStep([low, high]) {
  return high - low > 2.2 ? Math.ceil((high - low) / 7) : high - low > 0.9 ? "D2" : null;
}

// The step that styles.py gives to an axis of whole numbers with this range.
const wholeStep = ([low, high]) => (high - low <= 10 ? 1 : null);

function spaceTicks(plot) {
  for (const name of ["xaxis", "yaxis"]) {
    const { type, range, dtick, tickmode, tickformat } = plot._fullLayout[name];
    const isWhole = tickformat === ",d";
    if ((type !== "log" && !isWhole) || tickmode === "array") continue;
    const step = isWhole ? wholeStep(range) : tickStep(range);
    if (step !== (tickmode === "linear" ? dtick : null)) {
      // New tick labels may move the margins, and Plotly then leaves the data where it was. So the plot is redrawn.
      const ticks = { [`${name}.dtick`]: step, [`${name}.tickmode`]: step ? "linear" : "auto" };
      Plotly.relayout(plot, ticks).then(Plotly.redraw);
    }
  }
}

// Makes a copy of a plot for saving. The copy includes the title and the note, since it will be seen without the page.
function standalone(plot, name, note) {
  const { data: traces, layout } = plot.forPaper || plot;
  const lines = (text, width) => text.match(new RegExp(`\\S.{0,${width}}(?= |$)|\\S+`, "g")) ?? [];
  const spell = (text) => text.map((line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;")).join("<br>");
  const [head, words] = [lines(name, 75), lines(note, 110)];
  const title = {
    text: `${spell(head)}<br><span style="font-size:11px">${spell(words)}</span>`, font: { size: 15 },
    x: 0.01, xanchor: "left", y: 1, yanchor: "top", yref: "container", pad: { t: 22 },
  };
  const room = 20 * (head.length + words.length) + 16;
  const height = layout.height + room;
  // The key goes below the plot, where it cannot grow into the title.
  const legend = { ...layout.legend, yref: "container", y: 0, yanchor: "bottom" };
  const margin = { ...layout.margin, t: room + (layout.xaxis.side === "top" ? 46 : 0) };
  return structuredClone({ data: traces, layout: { ...layout, title, height, legend, margin } });
}

function saveButton(plot, name, fullName, fullNote, format) {
  const button = element("button", "save", format.toUpperCase());
  button.ariaLabel = `Save ${name} as ${format.toUpperCase()}`;
  const scale = format === "png" ? 3 : 1;
  button.onclick = () => {
    const figure = standalone(plot, fullName(), fullNote());
    const filename = fullName().toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
    Plotly.downloadImage(figure, { format, filename, scale, width: SAVED_WIDTH, height: figure.layout.height });
  };
  return button;
}

// Puts a figure's frame at the end of `place`, and returns a function that draws the figure.
// Figures with a `choice` share one frame.
function addFigure(place, figure, groupName, choices = []) {
  const plot = element("div", "plot");
  const named = (title) => [groupName, title].filter(Boolean).join(": ");
  const title = figure.heading ?? figure.title;
  const select = element("select", "", ...choices.map((each) => new Option(each.choice)));
  const shown = () => (figure.choice ? choices[select.selectedIndex] : figure);
  const fullNote = () => [shown().note, ...(shown().footnotes ?? [])].join(" ");
  const button = (format) => saveButton(plot, named(title), () => named(shown().title), fullNote, format);
  const caption = element("figcaption", "note", figure.note);
  const drawShown = () => {
    caption.textContent = shown().note;
    return draw(plot, shown());
  };
  const frame = element("figure", "", element("header", "", element("h3", "", title), element("span", "buttons", button("svg"), button("png"))));
  if (figure.choice) {
    const steps = choices.map((each) => each.data.flatMap((trace) => trace.x).length);
    select.selectedIndex = steps.indexOf(Math.max(...steps)); // The figure with the most points is shown first.
    select.onchange = drawShown;
    frame.append(element("p", "", element("label", "choice", "problem ", select)));
  }
  plot.style.minHeight = `${figure.layout.height}px`;
  place.append(frame);
  const drawIt = figure.pair ? pairChooser(frame, plot, figure) : drawShown;
  if (figure.pair && data.trials) caption.append(element("span", "screen", ` Each point opens its ${data.noun}.`));
  frame.append(element("div", "scroll", plot), caption);
  return drawIt;
}

function pairChooser(frame, plot, figure) {
  const { trials, names, solvers } = currentGroup().points;
  const labels = solvers.map((solver) => solver.label);
  const picked = [0, 1].map((side) => (labels.includes(chosen[side]) ? chosen[side] : undefined));
  const selects = ["scatter-x", "scatter-y"].map((id, side) => {
    const select = element("select", "", ...labels.map((label) => new Option(label, label)));
    select.id = id;
    select.value = picked[side] ??= labels.find((label) => !picked.includes(label));
    select.onchange = () => (chosen.splice(0, 2, ...selects.map((each) => each.value)), drawPair());
    return select;
  });
  async function drawPair() {
    await draw(plot, scatter(figure, names, selects.map((select) => solvers[select.selectedIndex])));
    if (!data.trials) return; // The page has no table of puzzles, and so no dialog.
    plot.on("plotly_click", ({ points }) => openTrial(trials[points[0].customdata], selects.map((select) => select.value)));
  }
  plot.id = "scatter";
  frame.append(element("p", "", element("label", "", "across ", selects[0]), " ", element("label", "", "up ", selects[1])));
  return drawPair;
}

// Fills the figure from points.py with the points of two solvers. In `times`, a failure is a word instead of a number.
function scatter(figure, names, sides) {
  const known = sides.flatMap((side) => side.times).filter((time) => typeof time === "number");
  const [least, edge] = known.length ? [Math.min(...known), 3 * Math.max(...known)] : [0.1, 1];
  const { data: traces, layout } = structuredClone(figure);
  for (const trace of traces.slice(0, 3)) Object.assign(trace, { x: [], y: [], text: [], customdata: [], hoverinfo: "text" });
  names.forEach((puzzleName, i) => {
    const times = sides.map((side) => side.times[i]);
    if (times.includes(null)) return;
    const [x, y] = times.map((time) => (typeof time === "number" ? time : edge));
    const trace = traces[x === edge || y === edge ? 2 : x <= y ? 0 : 1];
    const lines = sides.map(({ name, paused }, side) =>
      `${name}: ${typeof times[side] === "number" ? spellTime(times[side]) : times[side]}${paused.includes(i) ? " (paused)" : ""}`);
    trace.x.push(x);
    trace.y.push(y);
    trace.customdata.push(i);
    trace.text.push([puzzleName, ...lines].join("<br>"));
  });
  const range = [Math.log10(least) - 0.2, Math.log10(edge) + 0.2];
  [layout.xaxis, layout.yaxis].forEach((axis, side) => {
    Object.assign(axis, { range: [...range], dtick: tickStep(range) });
    axis.title.text = sides[side].name;
    traces[side].name = `${sides[side].name} is quicker`;
    [traces[side].marker.color, traces[side].marker.symbol] = sides[side].look;
  });
  return { data: traces, layout };
}

async function drawGroup() {
  const group = currentGroup();
  byId("figures").querySelectorAll(".plot").forEach((plot) => Plotly.purge(plot));
  byId("figures").replaceChildren();
  const choices = group.figures.filter((figure) => figure.choice);
  const framed = group.figures.filter((figure) => !figure.choice || figure === choices[0]);
  for (const drawIt of framed.map((figure) => addFigure(byId("figures"), figure, group.name, choices))) {
    await new Promise((resolve) => setTimeout(resolve)); // the page stays usable meanwhile
    if (group !== currentGroup()) return;
    await drawIt();
  }
  await leading;
  document.body.dataset.drawn = byId("plot-group").selectedIndex;
}

// With a viewBox, the print style sheet can scale a plot to the paper.
onbeforeprint = () => {
  for (const svg of document.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
};
onafterprint = () => document.querySelectorAll(".main-svg").forEach((svg) => svg.removeAttribute("viewBox"));

// All frames are placed before any is drawn, since a plot takes its width from the finished layout.
const drawers = [...document.querySelectorAll(".plot-place")].map((place, number) => {
  place.style.minHeight = "";
  return addFigure(place, data.plots[number], "");
});
const leading = Promise.all(drawers.map((drawIt) => drawIt()));
if (data.groups.length) {
  byId("plot-group").onchange = drawGroup;
  drawGroup();
} else {
  leading.then(() => (document.body.dataset.drawn = ""));
}
