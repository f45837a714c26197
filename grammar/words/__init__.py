"""What is known about single words: vectors, inflections and meaning."""
