predicate compare_inverse(int: m, array[int] of var int: f, int: n, array[int] of var int: g);
predicate fzn_inverse(array[int] of var int: f, array[int] of var int: g) =
  if length(f) = 0 \/ length(g) = 0 then length(f) = length(g)
  else compare_inverse(min(index_set(g)), f, min(index_set(f)), g) endif;
