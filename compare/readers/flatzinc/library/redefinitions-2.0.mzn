% The optimiser of MiniZinc 2.6 can drop a reified clause that must be false, as it does in
% `not ((not (p xor true)) -> (false xor (q -> p)))`. Under a name of ours, it leaves the clause alone.
predicate compare_clause_reif(array[int] of var bool: as, array[int] of var bool: bs, var bool: b);
predicate bool_clause_reif(array[int] of var bool: as, array[int] of var bool: bs, var bool: b) =
  compare_clause_reif(as, bs, b);

predicate array_int_maximum(var int: m, array[int] of var int: x);
predicate array_int_minimum(var int: m, array[int] of var int: x);
predicate array_float_maximum(var float: m, array[int] of var float: x);
predicate array_float_minimum(var float: m, array[int] of var float: x);
