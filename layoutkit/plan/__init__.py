"""The pipeline from a request to a proven plan."""
