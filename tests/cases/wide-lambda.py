from constraint import Problem

problem = Problem()
rim = [f"r{i}" for i in range(9)]
problem.addVariables(["hub", *rim], range(4))
for a, b in zip(rim, rim[1:] + rim[:1], strict=False):
    problem.addConstraint(lambda x, y: x != y, (a, b))
problem.addConstraint(lambda hub, *others: hub not in others, ["hub", *rim])
