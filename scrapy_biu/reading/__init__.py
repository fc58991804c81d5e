"""From a tree to the model: the rules, the verdict on each element, and the one walk."""
