"""Problems, verdicts and tables in sentences, as plain data for any view to lay out."""
