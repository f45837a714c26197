"""From aligned, parsed sentences to scored paraphrase rules."""
