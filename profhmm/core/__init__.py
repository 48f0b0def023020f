"""Types and tools that every stage shares."""
