"""Runs a model's network on NumPy arrays."""
