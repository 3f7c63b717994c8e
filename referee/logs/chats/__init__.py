"""Reads notes that are kept in a chat, or as plain `Name: move` lines."""
