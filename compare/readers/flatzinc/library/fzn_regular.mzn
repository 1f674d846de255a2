predicate compare_regular(array[int] of var int: x, int: states, int: symbols,
                          array[int] of int: moves, int: start, set of int: finals);
predicate fzn_regular(array[int] of var int: x, int: states, int: symbols,
                      array[int, int] of int: moves, int: start, set of int: finals) =
  compare_regular(x, states, symbols, array1d(moves), start, finals);
