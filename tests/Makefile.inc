# The tests that pytest runs.

EXTRA_DIST += %D%/releases %D%/support %D%/system %D%/vm
