"""From scans to the boats in them: site, background, clusters, tracks and passings."""
