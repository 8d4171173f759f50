# One non-recursive build. Each folder has a Makefile.inc, in which %D% stands for that folder.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include build-config.h -I$(srcdir)/lib -I$(srcdir)/daemon -Idaemon \
	-I$(srcdir)/client -Iclient -DSYSCONFDIR='"$(sysconfdir)"' -DSBINDIR='"$(sbindir)"' \
	-DPKGDATADIR='"$(pkgdatadir)"' \
	$(SYSTEMD_CFLAGS) $(CGROUP_CFLAGS) $(JANSSON_CFLAGS) $(MHD_CFLAGS) $(CURL_CFLAGS) \
	$(MD_CFLAGS) $(CAP_CFLAGS) $(BPF_CFLAGS) $(NCURSES_CFLAGS) $(SQLITE_CFLAGS) $(ZSTD_CFLAGS) \
	$(ZLIB_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes $(WERROR) $(SANITIZE)
AM_LDFLAGS = -Wl,--as-needed

noinst_PROGRAMS =
check_PROGRAMS = $(unit_tests) $(fuzzers)
TESTS = $(unit_tests) $(fuzzers)
lib_LTLIBRARIES =
noinst_LTLIBRARIES = lib/libcommon.la
noinst_LIBRARIES = lib/libintervals.a daemon/libdaemon.a client/libclient.a
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = autogen.sh LICENSE .clang-format .clang-tidy setup.cfg scripts examples/busiest.c
EXTRA_DIST += debian/cgperf.install debian/cgperf.postrm debian/changelog debian/control debian/copyright \
	debian/libcgperf-dev.install debian/libcgperf0.install debian/libcgperf0.symbols debian/not-installed \
	debian/rules debian/source debian/cgperf-event-tables.copyright debian/cgperf-event-tables.install

# From kept intervals to the answer to a query. Either program can link it.
lib_libintervals_a_SOURCES =
archive_libs = $(SQLITE_LIBS) $(ZSTD_LIBS) -lresolv
intervals_libs = lib/libintervals.a lib/libcommon.la $(JANSSON_LIBS) $(MD_LIBS) $(archive_libs) -lm

# Each program but for its main(), so that tests link what they need.
daemon_libdaemon_a_SOURCES =
daemon_libs = daemon/libdaemon.a $(intervals_libs) $(SYSTEMD_LIBS) $(CGROUP_LIBS) $(MHD_LIBS) \
	$(ZLIB_LIBS) $(CAP_LIBS) $(BPF_LIBS)
client_libclient_a_SOURCES =
client_libs = client/libclient.a lib/libintervals.a $(libcgperf_parts) $(SYSTEMD_LIBS) \
	$(CGROUP_LIBS) $(NCURSES_LIBS) $(JANSSON_LIBS) $(MD_LIBS) $(archive_libs) -lm

include lib/common/Makefile.inc
include lib/model/Makefile.inc
include lib/labels/Makefile.inc
include lib/metrics/Makefile.inc
include lib/history/Makefile.inc
include lib/archive/Makefile.inc
include lib/encode/Makefile.inc
include lib/query/Makefile.inc
include lib/cgperf/Makefile.inc

include daemon/Makefile.inc
include daemon/base/Makefile.inc
include daemon/host/Makefile.inc
include daemon/events/tables/Makefile.inc
include daemon/events/Makefile.inc
include daemon/counters/Makefile.inc
include daemon/ledger/Makefile.inc
include daemon/discovery/Makefile.inc
include daemon/engine/Makefile.inc
include daemon/engine/bpf/Makefile.inc
include daemon/engine/bpf/hooks/Makefile.inc
include daemon/engine/ring/Makefile.inc
include daemon/engine/native/Makefile.inc
include daemon/collect/Makefile.inc
include daemon/config/Makefile.inc
include daemon/helper/Makefile.inc
include daemon/names/Makefile.inc
include daemon/archive/Makefile.inc
include daemon/server/Makefile.inc
include daemon/doctor/Makefile.inc
include daemon/doctor/self-test/Makefile.inc

include client/Makefile.inc
include client/util/Makefile.inc
include client/archive/Makefile.inc
include client/options/Makefile.inc
include client/names/Makefile.inc
include client/output/Makefile.inc
include client/views/Makefile.inc
include client/commands/Makefile.inc
include client/diff/Makefile.inc
include client/report/Makefile.inc
include client/run/Makefile.inc
include client/top/source/Makefile.inc
include client/top/Makefile.inc
include client/why/Makefile.inc

include conf/Makefile.inc
include docs/Makefile.inc
include systemd/Makefile.inc

include bench/Makefile.inc
include tests/Makefile.inc
include tests/programs/Makefile.inc
include tests/fixtures/Makefile.inc
include tests/unit/Makefile.inc
include tests/fuzz/Makefile.inc

# A directory is distributed with all that lies in it.
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
