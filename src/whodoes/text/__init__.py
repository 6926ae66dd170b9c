"""Words, stems and embeddings."""
