# One non-recursive build. Each file in build/ adds the sources, tests and documents of one area.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include build-config.h -I$(srcdir)/lib -I$(srcdir)/daemon -Idaemon \
	-DSYSCONFDIR='"$(sysconfdir)"' -DSBINDIR='"$(sbindir)"' \
	$(SYSTEMD_CFLAGS) $(CGROUP_CFLAGS) $(JANSSON_CFLAGS) $(MHD_CFLAGS) $(CURL_CFLAGS) \
	$(INIH_CFLAGS) $(CAP_CFLAGS) $(BPF_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes $(WERROR) $(SANITIZE)
AM_LDFLAGS = -Wl,--as-needed

bin_PROGRAMS =
sbin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS = $(unit_tests) $(fuzzers)
lib_LTLIBRARIES =
noinst_LTLIBRARIES = lib/libcommon.la
noinst_LIBRARIES = daemon/libdaemon.a
check_LIBRARIES = tests/libunit.a tests/libreplay.a
dist_man_MANS =
dist_doc_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = autogen.sh LICENSE

lib_libcommon_la_SOURCES = \
	lib/common/duration.c lib/common/duration.h \
	lib/common/error.c lib/common/error.h \
	lib/common/escape.c lib/common/escape.h \
	lib/common/suggest.c lib/common/suggest.h \
	lib/common/util.h

# All of the daemon but main(), so that tests link what they need.
daemon_libdaemon_a_SOURCES =
daemon_libs = daemon/libdaemon.a lib/libcommon.la $(SYSTEMD_LIBS) $(CGROUP_LIBS) $(JANSSON_LIBS) \
	$(MHD_LIBS) $(INIH_LIBS) $(CAP_LIBS) $(PFM_LIBS) $(BPF_LIBS) -lm

# A test is built from the C file of its name, and gets its main() from libunit or libreplay.
unit_tests =
fuzzers =
tests_libunit_a_SOURCES = tests/support/unit.c tests/support/unit.h
tests_libreplay_a_SOURCES = tests/support/replay.c tests/support/fuzz.h
unit_libs = tests/libunit.a $(CHECK_LIBS)
if FUZZING
fuzz_libs = $(FUZZER_LIBS)
else
fuzz_libs = tests/libreplay.a
endif
LDADD = $(unit_libs) $(daemon_libs)
TESTS = $(unit_tests) $(fuzzers)
EXTRA_DIST += tests/fuzz/corpus

include build/counting.mk
include build/engines.mk
include build/host.mk
include build/config.mk
include build/server.mk
include build/client.mk
include build/testing.mk
include build/packaging.mk
