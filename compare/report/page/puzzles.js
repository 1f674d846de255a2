// The table of puzzles, and the dialog that draws one. Users' text is only ever set as text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function solverName(solver) {
  const dot = element("i", "");
  dot.style.background = solver.color;
  return element("span", "solver", dot, solver.label);
}

function drawGrid(puzzle, digits, marked) {
  const [height, width] = puzzle.box;
  const size = height * width;
  const grid = element("div", "grid");
  grid.style.cssText = `--size: ${size}; grid-template-columns: repeat(${size}, 1fr)`;
  [...digits].forEach((digit, at) => {
    const cell = element("span", "", digit === "." ? "" : digit);
    cell.classList.toggle("given", puzzle.givens[at] !== ".");
    cell.classList.toggle("marked", marked.includes(at));
    cell.classList.toggle("right", (at + 1) % width === 0);
    cell.classList.toggle("low", (Math.floor(at / size) + 1) % height === 0);
    grid.append(cell);
  });
  return grid;
}

function openPuzzle(puzzle) {
  const about = [`${puzzle.clues} clues`, puzzle.level, puzzle.about].filter(Boolean).join(", ");
  const panels = [[element("p", "", "The puzzle"), element("p", "", about), drawGrid(puzzle, puzzle.givens, [])]];
  puzzle.answers.forEach((answer, i) => {
    if (!answer) return;
    panels.splice(answer.status === "wrong" ? 1 : panels.length, 0, [
      element("p", "", solverName(data.solvers[i])),
      element("p", answer.status, `${answer.status}, ${answer.time}`),
      answer.grid && drawGrid(puzzle, answer.grid, answer.marked),
      element("p", "note", answer.detail),
      element("code", "", answer.command),
    ]);
  });
  byId("case-name").textContent = puzzle.name;
  byId("case-grids").style.setProperty("--width", puzzle.givens.length > 144 ? "26rem" : "15rem");
  byId("case-grids").replaceChildren(...panels.map((parts) => element("div", "", ...parts)));
  byId("case").showModal();
}

const rows = data.cases.map((puzzle, place) => {
  const kind = puzzle.kind === "other" ? "" : puzzle.kind;
  const row = element("tr", "", element("th", "left", puzzle.name), element("td", `left ${kind}`, kind));
  row.append(element("td", "left", puzzle.level), element("td", "", puzzle.clues));
  for (const answer of puzzle.answers) {
    const text = !answer ? "" : answer.status === "solved" ? answer.time : answer.status;
    row.append(element("td", answer?.status ?? "", text));
  }
  row.tabIndex = 0;
  row.onclick = () => openPuzzle(puzzle);
  row.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), openPuzzle(puzzle));
  const notes = puzzle.answers.map((answer) => `${answer?.status ?? ""} ${answer?.detail ?? ""}`);
  return {
    row,
    keys: [puzzle.name, place, puzzle.level, puzzle.clues, ...puzzle.answers.map((a) => a?.order ?? 0)],
    words: [puzzle.name, kind, puzzle.level, puzzle.about, ...notes].join(" ").toLowerCase(),
  };
});

function showRows() {
  const wanted = byId("filter").value.toLowerCase().split(/\s+/);
  const shown = rows.filter(({ words }) => wanted.every((word) => words.includes(word)));
  byId("cases").tBodies[0].replaceChildren(...shown.map(({ row }) => row));
  byId("matches").textContent = `${shown.length} shown`;
}

const collator = new Intl.Collator("en", { numeric: true });
const headings = ["puzzle", "why", "level", "clues", ...data.solvers.map(solverName)].map((name, column) => {
  const heading = element("th", column < 3 ? "left" : "", element("button", "", name));
  heading.onclick = () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    headings.forEach((other) => (other.ariaSort = null));
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    rows.sort((a, b) => sign * order(a.keys[column], b.keys[column]));
    showRows();
  };
  return heading;
});
byId("cases").tHead.rows[0].append(...headings);
byId("filter").oninput = showRows;
byId("case").onclick = (event) => event.target === byId("case") && byId("case").close();
showRows();
