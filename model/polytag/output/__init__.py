"""Results as JSON, as HTML and as columns."""
