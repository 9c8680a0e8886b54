"""Everything with a side effect: the home folder and what lies in it."""
