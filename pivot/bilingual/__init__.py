"""From aligned sentences, or a phrase table, to counted translations of English sides."""
