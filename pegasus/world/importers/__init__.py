"""Characters and items from a CSV, TSV or XLSX file. Start reading at `rows.py`."""
