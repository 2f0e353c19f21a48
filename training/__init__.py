"""Data in, checkpoint out."""
