"""Making a model from a folder of corpora."""
