include "global_cardinality_low_up.mzn";  % as MiniZinc's own file does, which models rely on

predicate compare_all_different_except(array[int] of var int: x, array[int] of int: values);
predicate fzn_alldifferent_except(array[int] of var int: x, set of int: values) =
  compare_all_different_except(x, [value | value in values]);
