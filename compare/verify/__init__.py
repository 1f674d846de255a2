"""Whether an answer is right: the verifiers of solutions, and the evidence on claims."""
