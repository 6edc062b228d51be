# German release strings, with the catalogues of Debian's programs as background. See docs/outside.md.
source: en
target: de
corpus:
  train: ../shared/data/releases/de/old
  test: ../shared/data/releases/de/test
  background: /usr/share/locale/de/LC_MESSAGES
output: results/background
systems: [baseline]
