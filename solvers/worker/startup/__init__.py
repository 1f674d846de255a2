"""This folder is put on PYTHONPATH for its sitecustomize.py, so it must hold no other module."""
