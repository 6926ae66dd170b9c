"""Reading the fields by which buyers qualify a supplier: numbers, certifications, hours and others.

Each module reads one field from plain text. `extract/html/qualifying.py` decides whose it is.
"""
