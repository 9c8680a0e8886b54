"""Bushings as test sets and monitors export them: positions, C1 and C2, blocks, and tests told from monitors."""
