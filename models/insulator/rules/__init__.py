"""Band ratios against unaged rubber."""
