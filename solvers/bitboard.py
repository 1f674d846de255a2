"""The adapter for the fastest Sudoku solver, whose search is in compiled/bitboard.py."""

import ctypes

from solvers import Answer, Board, Library, Puzzle, Solver


class Bitboard(Solver):
    """Locked candidates and singles on vectors of bitboards: the fast one, and the reference."""

    library = Library("numba")
    passes = ()
    boards = "9x9"

    def __init__(self) -> None:
        from solvers.compiled import bitboard

        self.search = bitboard.solve
        self.make_room(1)

    def make_room(self, solutions: int) -> None:
        # The output buffer is reused, since allocating one would take a noticeable part of a solve
        # that lasts only microseconds.
        self.room = solutions
        self.buffer = ctypes.create_string_buffer(81 * solutions)
        self.address = ctypes.addressof(self.buffer)

    def supports(self, board: Board) -> bool:
        return board.key == "3x3"

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        if len(puzzle.givens) != 81 or puzzle.board.key != "3x3":
            raise ValueError("bitboard solves classic 9x9 puzzles only")
        if limit > self.room:
            self.make_room(limit)
        found, guesses = self.search(puzzle.givens, limit, self.address)
        if found == self.room == 1:
            return Answer([self.buffer.raw], False, {"guesses": guesses})
        digits = ctypes.string_at(self.address, 81 * found)
        grids = [digits[start : start + 81] for start in range(0, len(digits), 81)]
        return Answer(grids, found < limit, {"guesses": guesses})
