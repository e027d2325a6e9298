"""What runs leave behind: metrics with their intervals, and the result folder with its Parquet tables."""
