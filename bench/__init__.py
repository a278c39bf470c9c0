"""Speed targets (``pytest bench``) and long studies (``python -m bench.studies.NAME``)."""
