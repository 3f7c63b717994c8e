"""A log kept in a spreadsheet: CSV, TSV or xlsx."""
