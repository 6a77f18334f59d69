"""Pictures of scans and of their stages."""
