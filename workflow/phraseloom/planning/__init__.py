"""What the Snakemake rules need: the configuration, the plan of systems, and ways to start a run."""
