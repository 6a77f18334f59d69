"""Comparing models: cost, intervals, tables and plots."""
