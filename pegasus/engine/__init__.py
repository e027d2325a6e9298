"""The one implementation of the rules: `tables` turns a world into arrays, `rules` plays them, `native` compiles."""
