// Draws a grid or a model, with an answer in it. A user's text is always inserted as plain text, never as HTML.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function spellTime(seconds) {
  const [scale, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]].find(([s]) => seconds >= 0.9995 * s) ?? [1e-9, "ns"];
  return `${Number((seconds / scale).toPrecision(3))} ${unit}`;
}

const CELL = 40; // the side of a cell, in the drawing's own units
const OPERATORS = { "": "", "+": "+", "-": "−", "*": "×", "/": "÷" };
const symbols = (text) => (text.includes(" ") ? text.split(/[ /]/) : [...text.replaceAll("/", "")]);

// The outline of some cells as a path, drawn `inset` inside their edges.
function outline(cells, size, inset) {
  const members = new Set(cells);
  const has = (x, y) => x >= 0 && x < size && members.has(y * size + x);
  let path = "";
  for (const cell of cells) {
    const [x, y] = [cell % size, Math.floor(cell / size)];
    for (const [outX, outY] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) {
      if (has(x + outX, y + outY)) continue;
      const [start, end] = [-1, 1].map((way) => {
        const [alongX, alongY] = [way * outY, way * outX];
        // An edge stops short at an outer corner, and reaches round an inner one.
        const turn = !has(x + alongX, y + alongY) ? -1 : has(x + alongX + outX, y + alongY + outY) ? 1 : 0;
        const [out, along] = [CELL / 2 - inset, CELL / 2 + turn * inset];
        return `${(x + 0.5) * CELL + outX * out + alongX * along} ${(y + 0.5) * CELL + outY * out + alongY * along}`;
      });
      path += `M${start}L${end}`;
    }
  }
  return path;
}

function drawGrid(layout, givens, text, { marked = [], broken = [] }) {
  const { size } = layout;
  const [ground, lines, marks, words] = [[], [], [], []];
  const centre = (cell) => [((cell % size) + 0.5) * CELL, (Math.floor(cell / size) + 0.5) * CELL];
  const between = (a, b) => centre(a).map((value, i) => (value + centre(b)[i]) / 2);
  const square = (cell, className) => {
    const [x, y] = centre(cell).map((value) => value - CELL / 2);
    ground.push(shape("rect", { class: className, x, y, width: CELL, height: CELL }));
  };
  const rule = (name, className, d) => {
    const isBroken = broken.includes(name);
    (isBroken ? marks : lines).push(shape("path", { class: isBroken ? `${className} broken` : className, d }));
  };

  for (let i = 1; i < size; i++) rule("", "thin", `M${i * CELL} 0V${size * CELL}M0 ${i * CELL}H${size * CELL}`);
  rule("", "border", `M0 0H${size * CELL}V${size * CELL}H0Z`);
  for (const [kind, units] of Object.entries(layout.units)) {
    for (const [name, cells] of Object.entries(units)) {
      if (kind === "window") cells.forEach((cell) => square(cell, "window"));
      if (kind === "diagonal") rule(name, kind, `M${centre(cells[0])}L${centre(cells.at(-1))}`);
      else rule(name, kind === "window" ? "frame" : "region", outline(cells, size, 0));
    }
  }
  for (const [name, [cells, value, operator]] of Object.entries(layout.cages)) {
    const [x, y] = centre(cells[0]).map((middle) => middle - CELL / 2);
    rule(name, operator ? "region cage" : "cage dashed", outline(cells, size, operator ? 0 : 3.5));
    words.push(shape("text", { class: "sum", x: x + 3, y: y + 12 }, value + OPERATORS[cells.length > 1 ? operator : ""]));
  }
  for (const [name, [less, more]] of Object.entries(layout.signs)) {
    const [[x1, y1], [x2, y2], [x, y]] = [centre(less), centre(more), between(less, more)];
    const length = Math.hypot(x2 - x1, y2 - y1);
    const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length].map((part) => 4 * part);
    if (length > CELL) rule(name, "diagonal", `M${x1} ${y1}L${x2} ${y2}`); // A line joins the cells if they are not neighbours.
    rule(name, "sign", `M${x + dx - dy} ${y + dy + dx}L${x - dx} ${y - dy}L${x + dx + dy} ${y + dy - dx}`);
  }
  for (const [a, b] of layout.adjacent) {
    const [x, y] = between(a, b);
    rule("", "bar", Math.abs(a - b) === 1 ? `M${x} ${y - 9}v18` : `M${x - 9} ${y}h18`);
  }
  const given = symbols(givens);
  symbols(text).slice(0, size * size).forEach((symbol, cell) => {
    const [x, y] = centre(cell);
    const name = `r${Math.floor(cell / size) + 1}c${(cell % size) + 1}`;
    const classes = ["digit", (given[cell] ?? ".") !== "." && "given", marked.includes(name) && "marked"];
    if (marked.includes(name)) square(cell, "at-fault");
    if (symbol !== ".") words.push(shape("text", { class: classes.filter(Boolean).join(" "), x, y: y + 9 }, symbol));
  });
  const viewBox = `-2 -2 ${size * CELL + 4} ${size * CELL + 4}`;
  return shape("svg", { class: "grid", viewBox, role: "img", "aria-label": text }, ...ground, ...lines, ...marks, ...words);
}

const andMore = (shown, count) => (shown < count ? element("p", "note", `and ${(count - shown).toLocaleString("en")} more`) : "");

function drawModel({ variables, constraints, counts, goal }) {
  return element(
    "div", "model",
    goal ? element("p", "", goal) : "",
    element("p", "values", ...variables.map(([name, domain]) => element("span", "", `${name} in ${domain}`))),
    andMore(variables.length, counts[0]),
    element("ol", "", ...constraints.map((text) => element("li", "", text))),
    andMore(constraints.length, counts[1]),
  );
}

function drawAssignment(text, { marked = [], broken = [] }) {
  const words = text.match(/(?:"(?:[^"\\]|\\.)*"|[^\s"])+/g) ?? []; // a name or a value may be in quotes
  const values = words.map((word) => element("span", marked.some((name) => word.startsWith(`${name}=`)) ? "marked" : "", word));
  return element("div", "model", ...broken.map((reason) => element("p", "broken", reason)), element("p", "values", ...values));
}

// Draws the problem itself or, if `answer` is given, a solver's answer to it.
function drawProblem(statement, answer) {
  const layout = data.layouts[statement.layout];
  const text = answer ? data.texts[answer.text] : statement.givens;
  if (answer && !text) return "";
  if (layout.size) return drawGrid(layout, statement.givens, text, answer ?? {});
  return answer ? drawAssignment(text, answer) : drawModel(layout);
}
