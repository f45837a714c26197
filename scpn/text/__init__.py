"""Between raw text and tokens: what may be rewritten, and how it is written back."""
