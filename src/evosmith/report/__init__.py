"""What a person sees of a study: its progress and its summary."""
