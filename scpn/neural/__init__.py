"""The syntactically controlled paraphrase network, from short lists to beam search."""
