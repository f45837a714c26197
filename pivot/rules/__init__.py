"""From translations to scored paraphrase rules."""
