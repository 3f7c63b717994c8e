"""One of the app's two hosts: a static site, which runs the same Python in the browser."""
