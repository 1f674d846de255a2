"""Restatements of a problem that several adapters share."""
