"""The ships that were found, and their tables, maps, report and pictures."""
