"""The jobs on a Dask cluster. The steps are the engine's; this decides only which process holds what."""
