"""Questions about models themselves: how two differ, and why one has no solution."""
