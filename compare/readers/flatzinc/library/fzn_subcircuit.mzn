include "alldifferent.mzn";  % as MiniZinc's own file does, which models rely on

predicate compare_subcircuit(int: first, array[int] of var int: x);
predicate fzn_subcircuit(array[int] of var int: x) = compare_subcircuit(min(index_set(x)), x);
