"""As much CSS as decides what is hidden and where lines break."""
