"""From a file or product to grey pixels, with their place and time."""
