"""A study's folder: its participants, their sessions and their assignment to conditions."""
