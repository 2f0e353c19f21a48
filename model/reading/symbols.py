"""A line reader's outputs, and its longest input."""

SIGN = "#"  # a mark that stands beside amounts: a currency sign, a slash, an equals sign
LETTER = "?"  # a letter, or anything else that is no part of a number
GAP = "_"  # CTC's blank
SYMBOLS = f"0123456789.,-{SIGN}{LETTER}{GAP}"
GAP_ID = SYMBOLS.index(GAP)
WIDEST_LINE = 1024  # pixels; a longer line is squeezed
