"""A game in progress. `record`, the app and the editor all keep one through `session.Session`."""
