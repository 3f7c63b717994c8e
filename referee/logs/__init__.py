"""From a log's file to its entries and positions, and back to text."""
