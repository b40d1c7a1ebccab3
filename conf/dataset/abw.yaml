# The real ABW range images of Hoover et al. (1996).
_target_: segtune.datasets.abw.abw
root: null  # a folder of .range and .gt-seg files; else $SEGTUNE_DATA/abw, else a download
