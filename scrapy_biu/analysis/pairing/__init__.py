"""Finding labels and their values, for `page.pairs()`. Each source of pairs has a module."""
