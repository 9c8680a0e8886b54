"""Limits on each indicator, and the weighted index."""
