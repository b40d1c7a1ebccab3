"""Train, validate and test, as in Min, Powell and Bowyer (2004)."""
