"""Lists of businesses in PDF files, set as tables or as columns of cards."""
