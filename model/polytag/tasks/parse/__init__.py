"""The dependency parse: a head word, a relation and morphological features for each token."""
