include "fzn_disjunctive.mzn";

% Ours lets a task of length 0 stand inside another, and this does not.
predicate fzn_disjunctive_strict(array[int] of var int: s, array[int] of var int: d) =
  fzn_disjunctive(s, d) /\
  forall(i, j in index_set(s) where i < j /\ (lb(d[i]) < 1 \/ lb(d[j]) < 1))(
    s[i] + d[i] <= s[j] \/ s[j] + d[j] <= s[i]);
