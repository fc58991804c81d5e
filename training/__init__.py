"""Trains and measures the main-content label. Not part of the installed package."""
