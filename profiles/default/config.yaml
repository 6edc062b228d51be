cores: all
# A killed run starts again with the same command. The workflow holds a lock that dies with its process.
rerun-incomplete: true
nolock: true
scheduler: greedy
