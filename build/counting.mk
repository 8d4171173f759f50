# The daemon's wiring, its ledger and history, and the bpf engine.

daemon_libdaemon_a_SOURCES += \
	daemon/base/log.c daemon/base/log.h \
	daemon/core/amount.c daemon/core/amount.h \
	daemon/core/by-path.c \
	daemon/core/event.c daemon/core/event.h \
	daemon/core/hash.h \
	daemon/core/history.c daemon/core/history.h daemon/core/history-private.h \
	daemon/core/interval.c daemon/core/interval.h \
	daemon/core/ledger.c daemon/core/ledger.h \
	daemon/core/place.c daemon/core/place.h \
	daemon/core/process.c daemon/core/process.h \
	daemon/core/record.c daemon/core/record.h \
	daemon/core/rollup.c \
	daemon/core/roster.c daemon/core/roster.h \
	daemon/core/snapshot.c daemon/core/snapshot.h \
	daemon/core/status.c daemon/core/status.h \
	daemon/core/tracking.c \
	daemon/core/tree.c daemon/core/tree.h daemon/core/tree-private.h \
	daemon/host/cgroup-root.c daemon/host/cgroup-root.h \
	daemon/host/cgroup-walk.c \
	daemon/host/counter.c daemon/host/counter.h

unit_tests += tests/unit/test-common
