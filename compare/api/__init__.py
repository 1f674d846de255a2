"""The Python interface, which has one function for each command."""
