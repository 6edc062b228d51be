# Snakemake refuses to cache a rule that it also measures, and has no directive for "no benchmark".
# So under `--cache` the cached rules go unmeasured.
for cached in workflow.rules:
    if CACHING and cached.name in CACHED_RULES:
        cached._benchmark = None
