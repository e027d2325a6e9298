"""A world as flat arrays, in plain Python. The compiled rules see nothing else, so editing a world never recompiles."""
