VERSION = "0.1.0"
FORMAT = 1  # of world files, result folders and JSON
