"""Sentences and tokens, with their character offsets."""
