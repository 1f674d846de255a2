"""One line in, and a dict from cell names such as "A1" to digits out."""

CELLS = [row + column for row in "ABCDEFGHI" for column in "123456789"]


def box(cell):
    return (ord(cell[0]) - ord("A")) // 3, (int(cell[1]) - 1) // 3


PEERS = {
    a: [b for b in CELLS if a != b and (a[0] == b[0] or a[1] == b[1] or box(a) == box(b))]
    for a in CELLS
}


def solve(line):
    domains = dict.fromkeys(CELLS, "123456789")
    givens = [(cell, digit) for cell, digit in zip(CELLS, line, strict=True) if digit.isdigit()]
    return all(assign(domains, *given) for given in givens) and search(domains)


def assign(domains, cell, digit):
    if digit not in domains[cell]:
        return False
    domains[cell] = digit
    for peer in PEERS[cell]:
        if digit in domains[peer]:
            left = domains[peer] = domains[peer].replace(digit, "")
            if not left or (len(left) == 1 and not assign(domains, peer, left)):
                return False
    return True


def search(domains):
    undecided = [cell for cell in CELLS if len(domains[cell]) > 1]
    if not undecided:
        return domains
    cell = min(undecided, key=lambda cell: len(domains[cell]))
    for digit in domains[cell]:
        copy = domains.copy()
        if assign(copy, cell, digit) and (solved := search(copy)):
            return solved
    return False
