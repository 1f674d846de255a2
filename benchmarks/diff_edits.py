"""Edits to the five models, as a person might make them. Each replaces one text by another."""

from typing import NamedTuple

DROPPED, SHORT, INDEX, BOUND = "dropped", "loop one short", "wrong index", "bound off by one"
HARMLESS = "harmless"


class Edit(NamedTuple):
    kind: str
    old: str  # This text occurs once in the model.
    new: str


def dropped(statement: str) -> Edit:
    return Edit(DROPPED, statement, "pass")


NURSES = [
    dropped("model.add(staff >= NEEDED[shift])"),
    dropped("model.add_bool_or(x[n, day, EARLY] for n in SENIORS)"),
    dropped("model.add_implication(x[n, today, NIGHT], ~x[n, today + 1, EARLY])"),
    dropped("model.add(sum(works[n, first + k] for k in range(6)) <= 5)"),
    dropped("model.add(works[n, saturday] == works[n, saturday + 1])"),
    Edit(SHORT, "for day in range(DAYS)", "for day in range(DAYS - 1)"),
    Edit(SHORT, "for today in range(DAYS - 1)", "for today in range(DAYS - 2)"),
    Edit(SHORT, "for first in range(DAYS - 5)", "for first in range(DAYS - 6)"),
    Edit(SHORT, "in LEAVE:", "in LEAVE[1:]:"),
    Edit(SHORT, "for night in range(DAYS)", "for night in range(1, DAYS)"),
    Edit(SHORT, "NIGHT] for d in range(DAYS))", "NIGHT] for d in range(DAYS - 1))"),
    Edit(INDEX, "x[n, day, EARLY] for", "x[n, day, LATE] for"),
    Edit(INDEX, "x[n, today + 1, LATE]", "x[n, today, LATE]"),
    Edit(INDEX, "works[n, saturday + 1]", "works[n, saturday - 1]"),
    Edit(INDEX, "works[nurse, away]", "works[nurse, away - 1]"),
    Edit(INDEX, "staff >= NEEDED[shift]", "staff >= NEEDED[shift - 1]"),
    Edit(BOUND, "NEEDED[shift] + 2", "NEEDED[shift] + 3"),
    Edit(BOUND, "range(6)) <= 5", "range(6)) < 5"),
    Edit(BOUND, "<= 7", "<= 8"),
    Edit(BOUND, "10, 20)", "11, 20)"),
    Edit(BOUND, "10, 20)", "10, 21)"),
    Edit(HARMLESS, 'model.new_bool_var("")', 'model.new_bool_var(f"works_{n}_{d}")'),
    Edit(HARMLESS, "for day in range(DAYS)", "for day in reversed(range(DAYS))"),
    Edit(
        HARMLESS,
        "model.add_implication(x[n, today, NIGHT], ~x[n, today + 1, EARLY])",
        "model.add(x[n, today, NIGHT] + x[n, today + 1, EARLY] <= 1)",
    ),
    Edit(
        HARMLESS,
        "model.add(sum(works[n, first + k] for k in range(6)) <= 5)",
        "model.add(sum(x[n, first + k, s] for k in range(6) for s in range(SHIFTS)) <= 5)",
    ),
    Edit(
        HARMLESS,
        "model.add(x[n, today, NIGHT] + x[n, today + 1, LATE] <= 1)",
        "model.add_at_most_one(x[n, today, NIGHT], x[n, today + 1, LATE], x[n, today + 1, EARLY])",
    ),
]

SHOP = [
    dropped("model.add_no_overlap([*on_machine[machine], pause])"),
    dropped("model.add(start[job, step + 1] >= end[job, step] + TRANSPORT)"),
    dropped("model.add(start[job, k] - end[job, k - 1] <= MAX_WAIT)"),
    dropped("model.add(start[job, 0] >= RELEASE[job])"),
    dropped("model.add(end[before, last] <= start[after, 0])"),
    Edit(SHORT, "for machine in range(MACHINES)", "for machine in range(MACHINES - 1)"),
    Edit(SHORT, "*on_machine[machine],", "*on_machine[machine][1:],"),
    Edit(SHORT, "for step in range(MACHINES - 1)", "for step in range(MACHINES - 2)"),
    Edit(SHORT, "for k in range(1, MACHINES)", "for k in range(2, MACHINES)"),
    Edit(SHORT, "in ORDERED:", "in ORDERED[:-1]:"),
    Edit(SHORT, "last] for j in range(JOBS)]", "last] for j in range(JOBS - 1)]"),
    Edit(INDEX, "*on_machine[machine],", "*on_machine[machine - 1],"),
    Edit(INDEX, ">= RELEASE[job]", ">= RELEASE[job - 1]"),
    Edit(INDEX, "end[job, last] <=", "end[job, last - 1] <="),
    Edit(INDEX, "start[after, 0]", "start[after, 1]"),
    Edit(INDEX, "end[j, last] for", "end[j, 0] for"),
    Edit(BOUND, "+ TRANSPORT)", "+ TRANSPORT - 1)"),
    Edit(BOUND, "<= MAX_WAIT", "< MAX_WAIT"),
    Edit(BOUND, ">= RELEASE[job]", "> RELEASE[job]"),
    Edit(BOUND, "<= DEADLINE[job]", "<= DEADLINE[job] + 1"),
    Edit(BOUND, "<= start[after, 0]", "< start[after, 0]"),
    Edit(HARMLESS, '"makespan"', '"finish"'),
    Edit(HARMLESS, "[*on_machine[machine], pause]", "[pause, *reversed(on_machine[machine])]"),
    Edit(
        HARMLESS,
        "model.new_fixed_size_interval_var(start[j, k], TIME[j][k], ",
        'model.new_interval_var(start[j, k], TIME[j][k], model.new_int_var(0, 4000, "end"), ',
    ),
    Edit(HARMLESS, "new_int_var(0, HORIZON, f", "new_int_var(RELEASE[j], DEADLINE[j], f"),
    Edit(
        HARMLESS,
        "model.add_max_equality(makespan, [end[j, last] for j in range(JOBS)])",
        "for j in range(JOBS):\n    model.add(makespan >= end[j, last])",
    ),
]

PACKING = [
    dropped("model.add_exactly_one(put[item])"),
    dropped("model.add(sum(VOLUME[i] * put[i][b] for i in range(ITEMS)) <= MAX_VOLUME)"),
    dropped("model.add(load >= 20).only_enforce_if(used[b])"),
    dropped("model.add_bool_or(~put[one][container], ~put[other][container])"),
    dropped("model.add_implication(used[earlier + 1], used[earlier])"),
    Edit(SHORT, "for item in range(ITEMS)", "for item in range(ITEMS - 1)"),
    Edit(SHORT, "in CONFLICTS:", "in CONFLICTS[1:]:"),
    Edit(SHORT, "for container in range(BINS)", "for container in range(BINS - 1)"),
    Edit(SHORT, "in TOGETHER:", "in TOGETHER[:-1]:"),
    Edit(SHORT, "range(COOLED_BINS, BINS)", "range(COOLED_BINS + 1, BINS)"),
    Edit(SHORT, "for earlier in range(BINS - 1)", "for earlier in range(BINS - 2)"),
    Edit(INDEX, "VOLUME[i] * put", "VOLUME[i - 1] * put"),
    Edit(INDEX, "~put[other][container]", "~put[other][container - 1]"),
    Edit(INDEX, "put[partner][b]", "put[partner + 1][b]"),
    Edit(INDEX, "put[chilled][warm]", "put[chilled + 1][warm]"),
    Edit(INDEX, "only_enforce_if(used[b])", "only_enforce_if(used[b - 1])"),
    Edit(BOUND, "new_int_var(0, MAX_WEIGHT,", "new_int_var(0, MAX_WEIGHT - 1,"),
    Edit(BOUND, "<= MAX_VOLUME", "< MAX_VOLUME"),
    Edit(BOUND, "<= MAX_ITEMS", "< MAX_ITEMS"),
    Edit(BOUND, "FRAGILE) <= 2", "FRAGILE) <= 3"),
    Edit(BOUND, "load >= 20", "load > 20"),
    Edit(HARMLESS, '"load"', 'f"weight_{b}"'),
    Edit(HARMLESS, "model.add_exactly_one(put[item])", "model.add(sum(put[item]) == 1)"),
    Edit(
        HARMLESS,
        "model.add(load >= 20).only_enforce_if(used[b])",
        "model.add(load >= 20 * used[b])",
    ),
    Edit(HARMLESS, "<= MAX_VOLUME)", "<= MAX_VOLUME * used[b])"),
    Edit(
        HARMLESS,
        "model.add_max_equality(used[b], [put[i][b] for i in range(ITEMS)])",
        "model.add(load == 0).only_enforce_if(~used[b])",
    ),
]

TIMETABLE = [
    dropped("model.add_all_different(period[n] for n in own)"),
    dropped("model.add(day[own[0]] < day[own[1]])"),
    dropped("model.add(sum(today) <= 3)"),
    dropped("model.add(period[lesson] != absence)"),
    dropped("model.add(ROOMS * period[a] + room[a] != ROOMS * period[b] + room[b])"),
    Edit(SHORT, "for weekday in range(DAYS)", "for weekday in range(DAYS - 1)"),
    Edit(SHORT, "for teacher in range(TEACHERS)", "for teacher in range(1, TEACHERS)"),
    Edit(SHORT, "[period[n] for n in taught]", "[period[n] for n in taught[:-1]]"),
    Edit(SHORT, "combinations(range(LESSONS), 2)", "combinations(range(LESSONS - 1), 2)"),
    Edit(SHORT, "in SCIENCE:", "in SCIENCE[:-1]:"),
    Edit(SHORT, "in ABSENT[teacher]:", "in ABSENT[teacher][1:]:"),
    Edit(INDEX, "day[own[1]]", "day[own[2]]"),
    Edit(INDEX, "period[own[6]] + 1", "period[own[5]] + 1"),
    Edit(INDEX, "in ABSENT[teacher]:", "in ABSENT[teacher - 1]:"),
    Edit(INDEX, "+ room[b])", "+ room[a])"),
    Edit(INDEX, "hour[game]", "hour[game - 1]"),
    Edit(BOUND, "new_int_var(0, ROOMS - 1,", "new_int_var(0, ROOMS,"),
    Edit(BOUND, "] < day[", "] <= day["),
    Edit(BOUND, "sum(today) <= 3", "sum(today) < 3"),
    Edit(BOUND, "< LABS", "<= LABS"),
    Edit(BOUND, ">= 3)", "> 3)"),
    Edit(HARMLESS, '"today"', '""'),
    Edit(
        HARMLESS,
        "model.add_all_different([period[n] for n in taught])",
        "for a, b in combinations(taught, 2):\n        model.add(period[a] != period[b])",
    ),
    Edit(
        HARMLESS,
        "model.add(hour[n] == period[n] - HOURS * day[n])",
        "model.add_modulo_equality(hour[n], period[n], HOURS)",
    ),
    Edit(HARMLESS, "if a // PER_CLASS != b // PER_CLASS:", "if a != b:"),
    Edit(
        HARMLESS,
        "model.add(ROOMS * period[a] + room[a] != ROOMS * period[b] + room[b])",
        'together = model.new_bool_var("")\n'
        "        model.add(period[a] != period[b]).only_enforce_if(~together)\n"
        "        model.add(room[a] != room[b]).only_enforce_if(together)",
    ),
]

ROUTING = [
    dropped("model.add_circuit([(i, j, drives[i, j]) for i, j in roads])"),
    dropped("model.add(arrives[0] == 0)"),
    dropped("model.add(aboard[j] == aboard[i] + CHANGE[j]).only_enforce_if(taken)"),
    dropped("model.add(arrives[stop] >= OPENS[stop])"),
    dropped("model.add(drives[road] == 0)"),
    Edit(SHORT, "for stop in range(1, STOPS)", "for stop in range(1, STOPS - 1)"),
    Edit(SHORT, "for customer in range(1, STOPS)", "for customer in range(2, STOPS)"),
    Edit(SHORT, "_ in PARCELS:", "_ in PARCELS[1:]:"),
    Edit(SHORT, "in CLOSED_ROADS:", "in CLOSED_ROADS[:-1]:"),
    Edit(SHORT, "in drives.items():", "in list(drives.items())[:-1]:"),
    Edit(SHORT, "drives[i, j]) for i, j in roads]", "drives[i, j]) for i, j in roads[:-1]]"),
    Edit(INDEX, "SERVICE + TRAVEL[i][j]", "SERVICE + TRAVEL[i][j - 1]"),
    Edit(INDEX, ">= OPENS[stop]", ">= OPENS[stop - 1]"),
    Edit(INDEX, "arrives[customer] <=", "arrives[customer - 1] <="),
    Edit(INDEX, "drives[road] == 0", "drives[road[::-1]] == 0"),
    Edit(INDEX, "- arrives[pickup] <=", "- arrives[pickup - 1] <="),
    Edit(BOUND, "new_int_var(0, CAPACITY,", "new_int_var(0, CAPACITY - 1,"),
    Edit(BOUND, "arrives[j] >= arrives[i]", "arrives[j] > arrives[i]"),
    Edit(BOUND, ">= OPENS[stop]", ">= OPENS[stop] - 1"),
    Edit(BOUND, "<= CLOSES[customer]", "< CLOSES[customer]"),
    Edit(BOUND, "<= 600", "<= 601"),
    Edit(HARMLESS, 'CAPACITY, "") for _ in', 'CAPACITY, f"parcels{i}") for i in'),
    Edit(HARMLESS, "drives[i, j]) for i, j in roads]", "drives[i, j]) for i, j in roads[::-1]]"),
    Edit(HARMLESS, "new_int_var(0, SHIFT,", "new_int_var(OPENS[i], CLOSES[i],"),
    Edit(
        HARMLESS,
        "model.add(arrives[j] >= arrives[i] + SERVICE + TRAVEL[i][j]).only_enforce_if(taken)",
        "model.add(arrives[j] >= arrives[i] + SERVICE + TRAVEL[i][j] - 2 * SHIFT * (1 - taken))",
    ),
    Edit(HARMLESS, "model.add(drives[road] == 0)", "model.add_bool_and(~drives[road])"),
]

EDITS = {
    "nurses": NURSES,
    "shop": SHOP,
    "packing": PACKING,
    "timetable": TIMETABLE,
    "routing": ROUTING,
}
