# The tests that pytest runs.

EXTRA_DIST += %D%/system %D%/vm
