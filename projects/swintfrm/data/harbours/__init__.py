"""Simulated harbours for training: the crowds, berths and kinds of land that a small data set lacks."""
