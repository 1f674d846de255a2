/* Guesses where the fewest candidates remain. A 9x9 puzzle a line in, a line out.
 *
 *   cc -O2 -o fewest examples/fewest.c
 *   compare run --set graded --solver pipe:./fewest --solver cmd:./fewest
 */
#include <stdio.h>
#include <string.h>

static char grid[128];
static int rows[9], columns[9], boxes[9]; /* bit d: the unit holds the digit d */

static int taken(int cell) {
    return rows[cell / 9] | columns[cell % 9] | boxes[cell / 27 * 3 + cell % 9 / 3];
}

static void toggle(int cell, int digit) {
    rows[cell / 9] ^= 1 << digit;
    columns[cell % 9] ^= 1 << digit;
    boxes[cell / 27 * 3 + cell % 9 / 3] ^= 1 << digit;
}

static int search(void) {
    int best = -1, most = -1;
    for (int cell = 0; cell < 81; cell++)
        if (grid[cell] == '.' && __builtin_popcount(taken(cell)) > most)
            best = cell, most = __builtin_popcount(taken(cell));
    if (best < 0) return 1;
    for (int digit = 1; digit <= 9; digit++) {
        if (taken(best) >> digit & 1) continue;
        grid[best] = (char)('0' + digit);
        toggle(best, digit);
        if (search()) return 1;
        toggle(best, digit);
    }
    grid[best] = '.';
    return 0;
}

static int solve(void) {
    for (int unit = 0; unit < 9; unit++) rows[unit] = columns[unit] = boxes[unit] = 0;
    for (int cell = 0; cell < 81; cell++) {
        if (grid[cell] == '.') continue;
        if (taken(cell) >> (grid[cell] - '0') & 1) return 0; /* the givens clash */
        toggle(cell, grid[cell] - '0');
    }
    return search();
}

int main(void) {
    while (fgets(grid, sizeof grid, stdin)) {
        if (strspn(grid, ".123456789") != 81) {
            fputs("expected 81 cells\n", stderr);
            return 2;
        }
        fputs(solve() ? grid : "no solution\n", stdout);
        fflush(stdout);
    }
    return 0;
}
