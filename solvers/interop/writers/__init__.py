"""Writing a problem in other people's languages."""
