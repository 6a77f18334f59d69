"""Labelled scans and series: reading, splitting, augmenting and scoring."""
