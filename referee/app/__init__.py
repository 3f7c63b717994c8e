"""The referee in a browser. On either host, a tap goes to the controller and a screen of HTML comes back."""
