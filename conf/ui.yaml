# Browse the runs in the MLflow UI, served on this machine only.
port: 5000
tracking:
  uri: null
