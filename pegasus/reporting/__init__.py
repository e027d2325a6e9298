"""Turns a stored result into what a designer reads. Nothing here simulates.

Each report has a module: `screen`, `text`, `page` with its `findings` and `charts`, a run's `log`, and a batch's
`index`. The other modules are the parts that these share with each other and with the tools.
"""
