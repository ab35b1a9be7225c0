"""irace's files, as irace 4 reads them. Their R is parsed, and never run."""
