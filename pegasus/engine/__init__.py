"""The one implementation of the rules: `layout` turns a world into arrays, `rules` plays them, `jit` compiles."""
