"""The four forms of a document. Each decides how the blocks look, and none what they say."""
