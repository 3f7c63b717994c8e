"""The referee in a browser. A tap goes to the desk, and a screen of HTML comes back, on either host."""
