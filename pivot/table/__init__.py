"""The stored paraphrase table."""
