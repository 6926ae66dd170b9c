"""Fitting the models of extraction. Run `python -m training.extraction --help`."""
