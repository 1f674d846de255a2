include "count.mzn";  % as MiniZinc's own file does, which models rely on

predicate fzn_global_cardinality(array[int] of var int: x, array[int] of int: cover,
                                 array[int] of var int: counts);
