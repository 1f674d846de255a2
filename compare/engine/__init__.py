"""Plan -> workers under limits -> verified rows."""
