# Every parameter at once, in any order, from few segmenter calls. See docs/samplers.md.
name: auto
_target_: segtune.protocol.auto.AutoStudy
trials: 80  # per training set
