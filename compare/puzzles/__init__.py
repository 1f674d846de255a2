"""Files and named sets -> puzzles. Also the rules, symmetries and the generator."""
