"""Tables that Dask's workers read, each its own files, with the functions of a local run."""
