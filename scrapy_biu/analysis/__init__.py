"""What can be inferred about a page as a whole. Each part is imported on first use."""
