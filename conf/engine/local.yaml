# Worker processes on this machine.
time_limit: null  # seconds for one evaluation; default: 20 times the defaults', and at least 60
cache_mb: 256     # of images and stage results, per worker
share: true       # false evaluates every request anew, which only takes longer
recheck: 4        # saved evaluations that resume repeats, to see that nothing has changed
