"""`pytest tests/fuzz --hypothesis-profile=long` tries many more files, from a fresh seed."""

from hypothesis import settings

settings.register_profile(
    "long", derandomize=False, deadline=5000, database=None, max_examples=1000
)
