# The tests that pytest runs.

EXTRA_DIST += %D%/releases %D%/system %D%/vm
