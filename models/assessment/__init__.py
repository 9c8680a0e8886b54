"""What all families share in a verdict: statuses, reasons and the ranked fleet."""
