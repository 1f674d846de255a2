"""A script: it reads its puzzle at the top level, and prints the solution."""


def solve(line):
    if "." not in line:
        return line
    cell = line.index(".")
    top, left = cell // 27 * 27, cell % 9 // 3 * 3
    box = "".join(line[top + left + 9 * row :][:3] for row in range(3))
    for digit in set("123456789") - set(line[cell // 9 * 9 :][:9] + line[cell % 9 :: 9] + box):
        if solved := solve(line[:cell] + digit + line[cell + 1 :]):
            return solved
    return None


print(solve(input("Puzzle: ")) or "no solution")
