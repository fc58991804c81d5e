"""What can be inferred about a page as a whole. docs/architecture.rst has a map."""
