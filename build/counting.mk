# The daemon's wiring, its ledger and history, and the bpf engine.

daemon_libdaemon_a_SOURCES += \
	daemon/base/log.c daemon/base/log.h \
	daemon/core/event.c daemon/core/event.h \
	daemon/core/process.c daemon/core/process.h \
	daemon/core/status.c daemon/core/status.h

unit_tests += tests/unit/test-common
