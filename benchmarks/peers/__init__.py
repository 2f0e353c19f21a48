"""What Inkwise is measured against, written the way people write it."""
