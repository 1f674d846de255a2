"""Whether two models have the same solutions.

The first files to read, in this order:

    result          what a comparison finds, and what `--allow` makes of it
    comparing       the questions that are asked, and in what order
    variables       the named variables of a problem, in any language
    pairing         which of them the two models share
    system, sides   each model as plain constraints, in terms of the shared variables
    inclusion       whether one model allows every solution of another

An inclusion is decided with the help of these:

    normal_form     constraints in a form in which equal ones can be cancelled
    matching        which auxiliary variable of one model stands for which of the other
    completion      values for a model's auxiliary variables, as functions of the rest
    local_proofs    proofs of single constraints from the few that they touch
    decider         putting a question to one solver, and having a second confirm it

The rest:

    witnesses       verifying a counterexample, and naming the constraint that it breaks
    objectives      comparing objective values and optima
    sampling        what can be done for a model that has no translation
"""
