"""Businesses in structured data, and in the JSON that a page hands to its scripts."""
