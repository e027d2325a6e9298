"""Formulas: text -> tokens -> a tree -> a tree whose names are checked and whose constants are worked out."""
