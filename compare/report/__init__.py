"""DataFrame -> terminal, HTML, Markdown, JUnit. No statistics."""
