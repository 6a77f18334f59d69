"""Importing this registers the shared training parts with MMEngine."""

from mmship.training import budget, hooks, muon, pieces, precision

__all__ = ["budget", "hooks", "muon", "pieces", "precision"]
