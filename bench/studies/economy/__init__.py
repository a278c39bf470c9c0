"""What each search gains for the trainings that it spends; see `__main__`."""
