"""From the lines of the model to units, with one module for each group of keys."""
