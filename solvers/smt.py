from solvers import Answer, Grid, Library, Puzzle, Solver
from solvers.placements import Placements


class Smt(Solver):
    """Z3's finite-domain solver, on Booleans with cardinality constraints."""

    library = Library("z3-solver", extra="smt")

    def __init__(self) -> None:
        import z3

        self.z3 = z3

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        placements = Placements(puzzle)
        if placements.impossible:
            return Answer([], True)
        z3 = self.z3
        context = z3.Context()  # a fresh one, so that no term outlives its puzzle
        solver = z3.SolverFor("QF_FD", ctx=context)
        # Z3 parses SMT-LIB text far faster than its Python layer builds terms.
        lines = [f"(declare-const p{i} Bool)" for i in range(len(placements.options))]
        for group in placements.groups:
            names = " ".join(f"p{placement}" for placement in group)
            lines.append(f"(assert (or {names}))(assert ((_ at-most 1) {names}))")
        solver.from_string("".join(lines))

        grids: list[Grid] = []
        while len(grids) < limit and (status := solver.check()) != z3.unsat:
            if status != z3.sat:
                raise RuntimeError(f"Z3 gave up: {solver.reason_unknown()}")
            # The model reads "(define-fun p12 () Bool true)" for each variable.
            definitions = solver.model().sexpr().split("(define-fun p")[1:]
            chosen = [int(text.split()[0]) for text in definitions if "true" in text]
            grids.append(placements.grid(chosen))
            if len(grids) < limit:
                names = " ".join(f"p{placement}" for placement in chosen)
                solver.from_string(f"(assert (not (and true {names})))")  # never this one again
        work = dict(list(solver.statistics()))
        counters = {
            "guesses": work.get("sat decisions", 0),
            "conflicts": work.get("sat conflicts", 0),
        }
        return Answer(grids, len(grids) < limit, counters)
