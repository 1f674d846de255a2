include "all_different.mzn";  % as MiniZinc's own file does, which models rely on

predicate compare_circuit(int: first, array[int] of var int: x);
predicate fzn_circuit(array[int] of var int: x) = compare_circuit(min(index_set(x)), x);
