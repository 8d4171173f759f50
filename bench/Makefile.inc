# The benchmarks.

noinst_PROGRAMS += %D%/make-archive
bench_make_archive_LDADD = $(intervals_libs)

if BPF
noinst_PROGRAMS += %D%/replay
bench_replay_LDADD = $(daemon_libs)
endif

EXTRA_DIST += %D%/run %D%/guest-instructions $(srcdir)/%D%/harness/*.py $(srcdir)/%D%/sections/*.py
