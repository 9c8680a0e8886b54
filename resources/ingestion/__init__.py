"""From a campaign's files to its readings in the lake, at the cost of only what is new."""
