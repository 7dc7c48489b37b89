"""`polytag annotate`: files in, annotations out, in constant memory."""
