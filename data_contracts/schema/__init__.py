"""The types in which a family declares its columns, units and manifest."""
