"""The HTTP service: routes, then a queue, then inference threads."""
