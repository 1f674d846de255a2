% For ../naming.py. `words` stand for the values from `first` on, as far as they go.
predicate compare_shown(array[int] of string: labels, array[int] of var int: x, int: first,
                        array[int] of string: words);
predicate compare_shown_bool(array[int] of string: labels, array[int] of var bool: x);

predicate compare_show(array[int] of string: labels, array[int] of var bool: x) =
  compare_shown_bool(labels, x);

predicate compare_show(array[int] of string: labels, array[int] of var int: x,
                       array[int] of string: enum_words) =
  compare_shown(labels, x, 1, enum_words);

% An absent value becomes one more number. What its parts are then does not tell solutions apart.
predicate compare_show(array[int] of string: labels, array[int] of var opt bool: x) =
  compare_shown(labels, [occurs(b) + (b default false) | b in x], 0, ["<>", "false", "true"]);

predicate compare_show(array[int] of string: labels, array[int] of var opt int: x,
                       array[int] of string: enum_words) =
  forall(i in index_set(x))(
    let { int: least = if lb(x[i]) > -infinity then lb(x[i]) else lb(x[i] default 1) endif;
          int: none = assert(least > -infinity, labels[i] ++ " has no bounds",
                             if length(enum_words) > 0 then 0 else least - 1 endif) }
    in compare_shown([labels[i]], [x[i] default none], none, ["<>"] ++ enum_words));
