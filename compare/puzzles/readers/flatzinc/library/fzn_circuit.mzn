predicate compare_circuit(int: first, array[int] of var int: x);
predicate fzn_circuit(array[int] of var int: x) = compare_circuit(min(index_set(x)), x);
