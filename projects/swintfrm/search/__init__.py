"""Searches a scene: tiles, merging, land, measuring and batches."""
