"""Labelled samples: reading them, and normalising them once for training."""
