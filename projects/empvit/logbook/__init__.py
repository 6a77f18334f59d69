"""The rows of a log, and the files that they are written to."""
