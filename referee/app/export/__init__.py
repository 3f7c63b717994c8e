"""The second host: a static site, which runs the same Python in the browser."""
