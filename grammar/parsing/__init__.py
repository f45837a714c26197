"""The joint supertagger and parser."""
