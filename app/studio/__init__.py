"""What the page stores and trains: saved samples, and training jobs."""
