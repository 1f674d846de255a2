% The standard file also inverts optional variables, which Gecode 6.2's inverse.mzn cannot.
include "inverse.mzn";
function array[int] of var int: inverse(array[int] of var int: f) =
  let { array[lb_array(f)..ub_array(f)] of var index_set(f): g; constraint inverse(f, g) } in g;
function array[$$E] of $$F: inverse(array[$$F] of $$E: f);
