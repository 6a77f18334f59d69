"""From a sensor's bytes, a bag or a table to scans."""
