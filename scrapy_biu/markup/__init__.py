"""From markup to the tree that a browser builds, and what HTML says about tags, text and URLs."""
