"""The offline report site."""
