"""DataFrame -> DataFrame: summaries, rankings, regressions. No I/O."""
