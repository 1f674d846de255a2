predicate compare_no_overlap_2d(array[int] of var int: x, array[int] of var int: y,
                                array[int] of var int: dx, array[int] of var int: dy);

% Ours differs where a size is not above 0.
predicate fzn_diffn(array[int] of var int: x, array[int] of var int: y,
                    array[int] of var int: dx, array[int] of var int: dy) =
  if forall(size in dx ++ dy)(lb(size) > 0) then compare_no_overlap_2d(x, y, dx, dy)
  else forall(i, j in index_set(x) where i < j)(
    x[i] + dx[i] <= x[j] \/ x[j] + dx[j] <= x[i] \/ y[i] + dy[i] <= y[j] \/ y[j] + dy[j] <= y[i])
  endif;
