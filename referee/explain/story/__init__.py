"""What happened, in sentences for players."""
