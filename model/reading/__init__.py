"""Whole numbers and pages: layout, the line network, and its decoding."""
