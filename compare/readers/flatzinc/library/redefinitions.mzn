% MiniZinc takes a file from this folder in place of its own of the same name. A predicate with no
% body stays whole in the FlatZinc, and ../predicates.py says what it means.

include "nosets.mzn";  % a set variable becomes a Boolean for each possible member
