"""From all families' findings and the engineer's notes to one list: who is on it, in what order, and what is due."""
