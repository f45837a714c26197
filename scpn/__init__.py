"""Paraphrasing sentences: the pivot planner proposes, and the SCPN writes."""

from scpn.paraphraser import Paraphrase, Paraphraser, Result
from scpn.text.splicing import Edit

__all__ = ["Edit", "Paraphrase", "Paraphraser", "Result"]
