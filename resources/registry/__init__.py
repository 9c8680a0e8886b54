"""Trained models, and the choice of the one that serves."""
