% From MiniZinc 2.9, the standard file needs a global_cardinality that Gecode 6.2's library hides.
predicate fzn_alldifferent_except(array[int] of var int: x, set of int: values) =
  forall(i, j in index_set(x) where i < j)(x[i] in values \/ x[i] != x[j]);
