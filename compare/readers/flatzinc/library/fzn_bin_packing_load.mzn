predicate compare_bin_packing(int: first, array[int] of var int: bin, array[int] of int: size,
                              array[int] of var int: load);
predicate fzn_bin_packing_load(array[int] of var int: load, array[int] of var int: bin,
                               array[int] of int: size) =
  compare_bin_packing(min(index_set(load)), bin, size, load);
