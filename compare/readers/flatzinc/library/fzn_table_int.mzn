predicate compare_table(array[int] of var int: x, array[int] of int: cells);
predicate fzn_table_int(array[int] of var int: x, array[int, int] of int: rows) =
  forall(j in index_set(x) where not has_bounds(x[j]))(x[j] in array2set(col(rows, j))) /\
  if length(x) = 0 then true else compare_table(x, array1d(rows)) endif;
