# Write one HTML page on all of a dataset's runs, with its figures and tables beside it.
dataset: null   # its name; default: that of the latest run
baseline: null  # a run's id or a segmenter's name; default: the earliest run
output: report.html
tracking:
  uri: null
