# The ring and native engines.

daemon_libdaemon_a_SOURCES += \
	daemon/engine/native/account.c daemon/engine/native/account.h \
	daemon/engine/native/meter.c daemon/engine/native/meter.h \
	daemon/engine/native/metered.c daemon/engine/native/metered.h \
	daemon/engine/native/native.c \
	daemon/engine/ring/buffer.c daemon/engine/ring/buffer.h \
	daemon/engine/ring/cpu.c daemon/engine/ring/cpu.h \
	daemon/engine/ring/groups.c daemon/engine/ring/groups.h \
	daemon/engine/ring/names.c daemon/engine/ring/names.h \
	daemon/engine/ring/ring-record.c daemon/engine/ring/ring-record.h \
	daemon/engine/ring/ring.c \
	daemon/engine/ring/slicer.c daemon/engine/ring/slicer.h \
	daemon/engine/stopwatch.c daemon/engine/stopwatch.h \
	daemon/host/cgroup-watch.c daemon/host/cgroup-watch.h \
	daemon/host/ring-attr.c daemon/host/ring-attr.h

unit_tests += tests/unit/test-account tests/unit/test-ring-record tests/unit/test-slicer
fuzzers += tests/fuzz/fuzz-ring
tests_fuzz_fuzz_ring_LDADD = $(fuzz_libs) $(daemon_libs)
