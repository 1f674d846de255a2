predicate gecode_table_int(array[int] of var int: x, array[int] of int: cells);
predicate fzn_table_int(array[int] of var int: x, array[int, int] of int: rows) =
  gecode_table_int(x, array1d(rows));
