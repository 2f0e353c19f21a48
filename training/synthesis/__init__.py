"""Made-up handwriting: digits and non-digits, in every medium."""
