# System tests and benchmarks.
