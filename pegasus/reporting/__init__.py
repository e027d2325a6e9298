"""Results in words and tables. Nothing here simulates."""
