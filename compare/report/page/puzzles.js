// The table of puzzles, and the dialog that shows one.
const MAX_COLUMNS = 10; // the most solvers that get a column; the filter brings any other into view
const grids = data.layouts.some((layout) => layout.size);
const NOT_NOTABLE = data.reasons.length - 1;
const severity = (answer) => answer?.reason ?? NOT_NOTABLE;
const isGrid = (statement) => Boolean(data.layouts[statement.layout].size);
const answersOf = (solves) => solves.map((number) => data.solves[number]);
const timeOf = (answer) => (answer.status === "timeout" ? "≥ " : "") + spellTime(answer.wall_s ?? 0);

const remarks = (answer) => [
  answer.status === "feasible" && answer.at_limit && "timeout",
  answer.count,
  answer.unconfirmed && "unconfirmed",
];

function solverName(solver) {
  const mark = element("i", solver.look[1]);
  mark.style.background = solver.look[0];
  // A label may wrap after each part.
  const parts = solver.label.split(/(?<=[:,/])/).flatMap((part) => [part, element("wbr", "")]);
  return element("span", "solver", mark, element("span", "", ...parts));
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
    answer.repeat && `${data.repeat} ${answer.repeat}`,
    answer.solver_seed && `seed ${answer.solver_seed}`,
    answer.bound && `bound ${answer.bound}`,
    answer.cpu_s && `CPU ${spellTime(answer.cpu_s)}`,
    answer.build_s && `stating the model ${spellTime(answer.build_s)}`,
    answer.peak_mb && `${Math.round(answer.peak_mb)} MB`,
    "guesses" in answer && `guesses=${answer.guesses}`,
    answer.counters,
  ];
  // A solve that ended at the time limit needs that same limit.
  const limits = ["timeout", "feasible"].includes(answer.status) ? solver.exact : solver.roomy;
  const command = [statement.command, limits, answer.flags].filter(Boolean).join(" ");
  return element(
    "div", "",
    element("h4", "", solverName(solver)),
    element("p", answer.status, [answer.status, value, timeOf(answer), ...remarks(answer)].filter(Boolean).join(", ")),
    drawProblem(statement, answer),
    element("p", answer.status, answer.detail ?? ""),
    element("p", "note", facts.filter(Boolean).join(", ")),
    answer.paused ? element("p", "note", "Paused: for most of this time the machine ran something else.") : "",
    solver.exact ? commandBox(command, solver.commit) : "",
  );
}

function statementPanel(puzzle, statement) {
  const { name, place, kind, level, clues, about } = statement;
  const facts = new Set([place !== puzzle.name && place, kind, level, isGrid(statement) && `${clues} clues`, about]);
  return element(
    "div", "",
    element("h4", "", name ? `As ${name}` : isGrid(statement) ? "The puzzle" : "The problem"),
    element("p", "", [...facts].filter(Boolean).join(", ")),
    drawProblem(statement),
  );
}

// Opens the dialog on a case, with one solve of each solver. `which` is a text that says which repeats these are. The
// solvers whose labels are in `first` come first, and then the worst answers.
function openCase({ case: number, solves }, which, first) {
  const puzzle = data.cases[number];
  const { size } = data.layouts[puzzle.statements[0].layout];
  const answers = answersOf(solves).map((answer, i) => [answer, data.solvers[i]]).filter(([answer]) => answer);
  const place = ([answer, solver]) => (first.includes(solver.label) ? -1 : severity(answer));
  answers.sort((a, b) => place(a) - place(b));
  byId("case-name").textContent = data.repeat ? `${puzzle.name}, ${which}` : puzzle.name;
  byId("case-grids").style.setProperty("--width", !size || size > 12 ? "24rem" : "15.5rem");
  byId("case-grids").replaceChildren(
    ...puzzle.statements.map((statement) => statementPanel(puzzle, statement)),
    ...answers.map(([answer, solver]) => answerPanel(puzzle, answer, solver)),
  );
  byId("case").showModal();
  byId("case").scrollTop = 0;
}

// Opens the dialog on one repeat of a case, for a click on a point of a plot or on a link to a fault.
function openTrial(number, first) {
  const trial = data.trials[number];
  openCase(trial, `${data.repeat} ${answersOf(trial.solves).find(Boolean).repeat}`, first);
}

const rows = data.listed.map((listed, place) => {
  const puzzle = data.cases[listed.case];
  const answers = answersOf(listed.solves);
  const worst = Math.min(...listed.reasons);
  const blamed = data.solvers.filter((_, i) => listed.reasons[i] === worst).map((solver) => solver.label);
  const reason = data.reasons[worst];
  const why = reason && `${reason === "hard" ? "hard for" : `${reason}:`} ${blamed.length > 2 ? `${blamed.length} solvers` : blamed.join(", ")}`;
  const [{ level, clues }] = puzzle.statements;
  const keys = [puzzle.name, place, level, clues, ...answers.map((a) => (a?.status === "solved" ? (a.wall_s ?? 0) : 1e9 - severity(a)))];
  return { listed, puzzle, answers, reason, why, keys };
});

// Whether a row passes the filter. All the words must match the puzzle or the repeats of one solver. "#3" matches only
// that number. A solver's name matches where that solver is notable, and a word that is a solver's whole name matches
// no other solver.
function fits({ listed, puzzle, answers }, words, named) {
  const about = [puzzle.name, ...puzzle.statements.flatMap((each) => [each.place, each.kind, each.level, each.about])];
  return answers.some((answer, i) => {
    const label = data.solvers[i].label.toLowerCase();
    const isNotable = listed.reasons[i] < NOT_NOTABLE;
    const text = [...about, listed.words[i], answer?.detail, isNotable ? label : ""].join(" ").toLowerCase();
    return words.every((word) => {
      if (/^#\d+$/.test(word)) return puzzle.statements.some(({ place }) => place.split(" ").includes(word));
      return named.includes(word) ? word === label && (isNotable || words.length > 1) : text.includes(word);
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

function answerCell(answer) {
  if (!answer) return element("td", "");
  const notes = [answer.objective && `value ${answer.objective}`, ...remarks(answer), answer.paused && "paused"];
  const text = answer.status === "solved" ? timeOf(answer) : answer.status;
  return element("td", answer.status, text, ...notes.filter(Boolean).map((note) => element("small", "", note)));
}

function tableRow({ listed, puzzle, answers, reason, why }, columns, first) {
  const [statement] = puzzle.statements;
  const row = element("tr", "", element("th", "left", puzzle.name), element("td", `left ${reason}`, why));
  row.append(element("td", "left", statement.level));
  if (grids) row.append(element("td", "", isGrid(statement) ? statement.clues : ""));
  row.append(...columns.map((i) => answerCell(answers[i])));
  row.tabIndex = 0;
  row.onclick = () => openCase(listed, `each solver's worst ${data.repeat}`, first);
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
// A click on the backdrop closes the dialog. We test its position, because clicks on the dialog's margin and scroll bar
// have the same target.
byId("case").onmousedown = (event) => {
  const box = byId("case").getBoundingClientRect();
  const inside = event.x >= box.left && event.x <= box.right && event.y >= box.top && event.y <= box.bottom;
  if (!inside) byId("case").close();
};
for (const button of document.querySelectorAll("button[data-trial]")) {
  button.onclick = () => openTrial(button.dataset.trial, [button.dataset.solver]);
}
showRows();
