# AntennaPod's new Polish strings, with builtin:apps. For Excalidraw, change the target to ja, `train` to
# ../shared/data/apps/excalidraw/old and `test` to ../shared/data/apps/excalidraw/test/en-ja.
source: en
target: pl
corpus:
  train: ../shared/data/apps/antennapod/old/res
  test: ../shared/data/apps/antennapod/test/en-pl
  background: builtin:apps
output: results/antennapod
systems: [baseline]
