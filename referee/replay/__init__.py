"""The one replay: a log's entries go in, and events and perhaps a problem come out."""
