"""Labelled SAR images: reading, splitting, augmenting and scoring."""
