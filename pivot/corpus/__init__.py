"""Parallel corpora, from files to arrays of word numbers."""
