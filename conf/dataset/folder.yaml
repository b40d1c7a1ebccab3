# Your own images and labels, paired by name. See docs/datasets.md.
_target_: segtune.datasets.folder.folder
images: ???        # a folder; train, val and test subfolders name the pools
labels: null       # a folder, which may be the same; PCD clouds with a label field need none
name: null         # default: from the folder
kind: image        # image, depth or points; PCD files are always points
depth_scale: null  # millimetres per stored unit; default for PCD files: 1000
camera: {fx: null, fy: null, cx: null, cy: null}  # in pixels; all four or none
channel: null      # use only this channel, counted from 0
ignore: []         # true labels that mean "not annotated"
background: 0      # the true label that means no region
split: null        # make each piece of a true label a region; default: only in binary masks
group: null        # a regular expression on the file name; equal matches stay in one pool
annotation: null   # in MAT files: which annotation, from 0, or which variable
