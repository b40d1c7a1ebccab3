# Score a label image against its truth, or a folder of them against a folder.
truth: ???
found: ???
ignore: []        # true labels that mean "not annotated"
background: 0     # the true label that means no region
split: null       # make each piece of a true label a region; default: only in binary masks
annotation: null  # in MAT files: which annotation, from 0, or which variable
camera: {fx: null, fy: null, cx: null, cy: null}  # for unorganised PCD files
json: null        # a file for the result
