"""One module per job, wiring the parts below. The command line calls these too."""
