"""From a whole SAR scene to located ships, in NumPy, OpenCV and GDAL."""
