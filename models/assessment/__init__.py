"""What all families share in a verdict: rules, their evaluator, evidence and findings."""
