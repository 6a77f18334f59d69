"""From scans to the boats in them: site, background, clusters and passings."""
