"""Where problems come from: named sets, the user's selection, symmetries and generators."""
