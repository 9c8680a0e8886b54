"""Pulling a campaign's files from a database or a URL."""
