"""One module for each screen: what its taps do, and what its template shows."""
