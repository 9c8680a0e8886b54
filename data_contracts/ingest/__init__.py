"""Tables of cells into validated readings, in our names, units and UTC."""
