"""Whether two models have the same solutions. Read it in this order:

result          what a comparison finds, and what `--allow` makes of it
comparing       the questions that are asked, and in what order
pairing, sides  which variables are shared, and each model in terms of those
inclusion       whether one model allows every solution of another
normal_form     constraints in a form in which equal ones can be cancelled
matching        which auxiliary variable of one model stands for which of the other
completion      values for a model's auxiliary variables, as functions of the rest
local_proofs    proofs of single constraints from the few that they touch
decider          putting a question to one solver, and having a second confirm it
sampling        what can be done for a model that has no translation
"""
