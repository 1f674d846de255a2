// The table of puzzles, and the dialog that shows one.
const MAX_COLUMNS = 10; // of solvers; the filter brings any other into view
const grids = data.layouts.some((layout) => layout.size);
const reasonOf = (answer) => data.reasons[answer?.reason] ?? "";
const severity = (answer) => answer?.reason ?? data.reasons.length;
const layoutOf = (puzzle) => data.layouts[puzzle.statements[0].layout];
const timeOf = (answer) => (answer.status === "timeout" ? "≥ " : "") + spellTime(answer.wall_s ?? 0);

function solverName(solver) {
  const mark = element("i", solver.look[1]);
  mark.style.background = solver.look[0];
  return element("span", "solver", mark, element("span", "", solver.label));
}

function commandBox(command, commit) {
  const code = element("code", "", command);
  const button = element("button", "copy", "Copy");
  button.ariaLive = "polite";
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: press Ctrl+C"; // a page served without HTTPS has no clipboard
    }
  };
  button.onblur = () => (button.textContent = "Copy");
  const label = `To reproduce this answer${commit && `, with ${commit} checked out`}`;
  return element("div", "command", element("p", "", element("small", "", label), button), code);
}

function answerPanel(puzzle, answer, solver) {
  const statement = puzzle.statements[answer.statement ?? 0];
  const value = answer.objective && `value ${answer.objective}`;
  const facts = [
    answer.bound && `bound ${answer.bound}`,
    answer.cpu_s && `CPU ${spellTime(answer.cpu_s)}`,
    answer.build_s && `stating the model ${spellTime(answer.build_s)}`,
    answer.peak_mb && `${Math.round(answer.peak_mb)} MB`,
    "guesses" in answer && `guesses=${answer.guesses}`,
    answer.counters,
  ];
  return element(
    "div", "",
    element("h4", "", solverName(solver)),
    element("p", answer.status, [answer.status, value, timeOf(answer), answer.count, answer.unconfirmed && "unconfirmed"].filter(Boolean).join(", ")),
    drawProblem(puzzle, statement, answer),
    element("p", answer.status, answer.detail ?? ""),
    element("p", "note", facts.filter(Boolean).join(", ")),
    answer.paused ? element("p", "note", "Paused: for most of this time the machine ran something else.") : "",
    solver.exact ? commandBox(`${statement.command} ${["timeout", "feasible"].includes(answer.status) ? solver.exact : solver.roomy}`, solver.commit) : "",
  );
}

// The solvers whose labels are in `first` come first, and then the worst answers.
function openPuzzle(puzzle, first = []) {
  const { size } = layoutOf(puzzle);
  const about = new Set([puzzle.place !== puzzle.name && puzzle.place, puzzle.kind, puzzle.level, size && `${puzzle.clues} clues`, puzzle.about]);
  const answers = data.solvers.map((solver, i) => [puzzle.answers[i], solver]).filter(([answer]) => answer);
  const place = ([answer, solver]) => (first.includes(solver.label) ? -1 : severity(answer));
  answers.sort((a, b) => place(a) - place(b));
  byId("case-name").textContent = puzzle.name;
  byId("case-grids").style.setProperty("--width", !size || size > 12 ? "24rem" : "15.5rem");
  byId("case-grids").replaceChildren(
    ...puzzle.statements.map((statement) => element(
      "div", "",
      element("h4", "", statement.name ? `As ${statement.name}` : size ? "The puzzle" : "The problem"),
      element("p", "", [...about].filter(Boolean).join(", ")),
      drawProblem(puzzle, statement),
    )),
    ...answers.map(([answer, solver]) => answerPanel(puzzle, answer, solver)),
  );
  byId("case").showModal();
  byId("case").scrollTop = 0;
}

const rows = data.listed.map((number, place) => {
  const puzzle = data.cases[number];
  const worst = Math.min(...puzzle.answers.map(severity));
  const blamed = data.solvers.filter((_, i) => puzzle.answers[i]?.reason === worst).map((solver) => solver.label);
  const reason = data.reasons[worst] ?? "";
  const why = reason && `${reason === "hard" ? "hard for" : `${reason}:`} ${blamed.length > 2 ? `${blamed.length} solvers` : blamed.join(", ")}`;
  const keys = [puzzle.name, place, puzzle.level, puzzle.clues, ...puzzle.answers.map((a) => (a?.status === "solved" ? (a.wall_s ?? 0) : 1e9 - severity(a)))];
  return { puzzle, reason, why, keys };
});

// All the words must fit the puzzle and one of its answers. "#3" is that number and no other. A
// solver's name fits the answers that are notable, and a word that is a whole name fits no other.
function fits({ puzzle }, words, named) {
  const about = [puzzle.name, puzzle.place, puzzle.kind, puzzle.level, puzzle.about].join(" ");
  return puzzle.answers.some((answer, i) => {
    const label = data.solvers[i].label.toLowerCase();
    const text = [about, answer?.status, reasonOf(answer), answer?.detail, reasonOf(answer) && label].join(" ").toLowerCase();
    return words.every((word) => {
      if (/^#\d+$/.test(word)) return puzzle.place.split(" ").includes(word);
      return named.includes(word) ? word === label && (reasonOf(answer) || words.length > 1) : text.includes(word);
    });
  });
}

const collator = new Intl.Collator("en", { numeric: true });
const sorting = { column: 1, sign: 1 };
const rankOf = (i) => (data.order.indexOf(data.solvers[i].label) + data.order.length + 1) % (data.order.length + 1);

function heading(name, column) {
  const button = element("button", "", name);
  const made = element("th", column < 3 ? "left" : "", button);
  button.id = `sort-${column}`;
  made.ariaSort = column !== sorting.column ? null : sorting.sign > 0 ? "ascending" : "descending";
  made.onclick = () => {
    Object.assign(sorting, { column, sign: column === sorting.column ? -sorting.sign : 1 });
    const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    rows.sort((a, b) => sorting.sign * order(a.keys[column], b.keys[column]));
    showRows();
    byId(button.id).focus({ preventScroll: true });
  };
  return made;
}

function tableRow({ puzzle, reason, why }, columns, first) {
  const row = element("tr", "", element("th", "left", puzzle.name), element("td", `left ${reason}`, why));
  row.append(element("td", "left", puzzle.level));
  if (grids) row.append(element("td", "", layoutOf(puzzle).size ? puzzle.clues : ""));
  for (const answer of columns.map((i) => puzzle.answers[i])) {
    const text = !answer ? "" : answer.status === "solved" ? timeOf(answer) : answer.status;
    const notes = [answer?.objective && `value ${answer.objective}`, answer?.count, answer?.unconfirmed && "unconfirmed", answer?.paused && "paused"].filter(Boolean);
    row.append(element("td", answer?.status ?? "", text, ...notes.map((note) => element("small", "", note))));
  }
  row.tabIndex = 0;
  row.onclick = () => openPuzzle(puzzle, first);
  row.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") (event.preventDefault(), row.click());
  };
  return row;
}

function showRows() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const labels = data.solvers.map((solver) => solver.label.toLowerCase());
  const named = words.filter((word) => labels.includes(word));
  const asked = (i) => (named.length ? named.includes(labels[i]) : words.some((word) => labels[i].includes(word)));
  const columns = [...labels.keys()].sort((a, b) => asked(b) - asked(a) || rankOf(a) - rankOf(b)).slice(0, MAX_COLUMNS);
  const first = columns.filter(asked).map((i) => data.solvers[i].label);
  const shown = words.length ? rows.filter((row) => fits(row, words, named)) : rows;
  byId("cases").tHead.rows[0].replaceChildren(
    ...[data.noun, "why", ...(grids ? ["level", "clues"] : ["family"])].map(heading),
    ...columns.map((i) => heading(solverName(data.solvers[i]), 4 + i)),
  );
  byId("cases").tBodies[0].replaceChildren(...shown.map((row) => tableRow(row, columns, first)));
  byId("matches").textContent = `${shown.length} shown`;
}

const toTop = () => (byId("cases").parentElement.scrollTop = 0);
byId("filter").oninput = () => (showRows(), toTop());
byId("cases").tHead.onclick = toTop;
// The backdrop, the dialog's margin and its scroll bar all have the dialog as their target.
byId("case").onmousedown = (event) => {
  const box = byId("case").getBoundingClientRect();
  const inside = event.x >= box.left && event.x <= box.right && event.y >= box.top && event.y <= box.bottom;
  if (!inside) byId("case").close();
};
for (const button of document.querySelectorAll("button[data-case]")) {
  button.onclick = () => openPuzzle(data.cases[button.dataset.case], [button.dataset.solver]);
}
showRows();
