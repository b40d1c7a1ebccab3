# The workers of a Dask cluster.
defaults:
  - local

address: ???  # as `dask scheduler` prints it
