"""A result's charts, and the look that they share with the tools' charts.

`choice` reads which charts are wanted, `orders` lists and gathers them, and `gallery` draws each, with the functions in
`level_map`, `runs`, `heroes`, `routes` and `pace`. A new chart needs such a function, a line in `gallery` and a name in
`choice`; `defaults` says when it is not worth drawing.
"""
