% The standard file passes on an array of any shape, and Gecode 6.2's nvalue.mzn takes only a list.
include "nvalue.mzn";
function var int: nvalue(array[$X] of var int: x) =
  let { var 0..length(x): n; constraint nvalue(n, array1d(x)) } in n;
