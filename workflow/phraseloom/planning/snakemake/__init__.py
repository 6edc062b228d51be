"""Carrying out a plan with Snakemake: starting it, deciding what runs again, and showing progress."""
