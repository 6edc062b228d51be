# Snakemake refuses to cache a rule that it also measures, and has no directive for "no benchmark".
# So under `--cache` the cached rules go unmeasured.
for cached in workflow.rules:
    if cached.module_globals.get("this_run") is this_run and cached.cache.output:
        cached._benchmark = None
