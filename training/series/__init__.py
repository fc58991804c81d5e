"""Fitting the network that picks the records of a page: `python -m training.series FOLDER`."""
