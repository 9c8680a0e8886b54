"""The campaign folders of a home, and the two built-in sources of campaigns."""
