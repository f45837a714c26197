"""The `parapivot` command."""
