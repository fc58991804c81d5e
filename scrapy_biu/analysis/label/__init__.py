"""The main-content label: layout, then features, then a small network, then the choice."""
