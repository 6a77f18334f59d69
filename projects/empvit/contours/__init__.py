"""From a scan's points to the network's image, in NumPy and OpenCV."""
