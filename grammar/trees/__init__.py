"""Derivations, the elementary trees they combine, and the phrases they derive."""
