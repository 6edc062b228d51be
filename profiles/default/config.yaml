cores: all
# One job at a time on the GPU. Without one, those jobs run on the CPU.
resources:
  gpu: 1
# A killed run starts again with the same command. The workflow holds a lock that dies with its process.
rerun-incomplete: true
nolock: true
scheduler: greedy
