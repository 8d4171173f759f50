# libcgperf and cgperfctl.

# The shared library and cgperfctl are made of the same objects, so that cgperfctl stands alone.
noinst_LTLIBRARIES += lib/libcgperf-objects.la
lib_libcgperf_objects_la_SOURCES = \
	lib/client.c lib/client.h \
	lib/document.c lib/document.h \
	lib/event.c \
	lib/failure.c lib/failure.h \
	lib/json.c \
	lib/processes.c \
	lib/request.c \
	lib/row.c lib/row.h \
	lib/snapshot.c \
	lib/status.c \
	lib/stream.c \
	lib/transfer.c lib/transfer.h
libcgperf_parts = lib/libcgperf-objects.la lib/libcommon.la $(CURL_LIBS) $(JANSSON_LIBS)

include_HEADERS = lib/cgperf.h
lib_LTLIBRARIES += lib/libcgperf.la
lib_libcgperf_la_SOURCES =
lib_libcgperf_la_LIBADD = $(libcgperf_parts)
lib_libcgperf_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/lib/libcgperf.sym
EXTRA_lib_libcgperf_la_DEPENDENCIES = lib/libcgperf.sym

pkgconfig_DATA = lib/libcgperf.pc
lib/libcgperf.pc: lib/libcgperf.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) lib && $(SED) -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' $< >$@
CLEANFILES += lib/libcgperf.pc
EXTRA_DIST += lib/libcgperf.pc.in lib/libcgperf.sym

# All of cgperfctl but main(), so that tests link what they need.
noinst_LIBRARIES += client/libclient.a
client_libclient_a_CPPFLAGS = $(AM_CPPFLAGS) $(NCURSES_CFLAGS)
client_libclient_a_SOURCES = \
	client/column.c client/column.h \
	client/commands.h \
	client/csv.c client/csv.h \
	client/delegate.c \
	client/format.c client/format.h \
	client/handles.h \
	client/intervals.c \
	client/options.c client/options.h \
	client/outline.c client/outline.h \
	client/printer.c client/printer.h \
	client/process-list.c client/process-list.h \
	client/ps.c \
	client/run/child.c client/run/child.h \
	client/run/enclosure.c client/run/enclosure.h \
	client/run/hierarchy.c client/run/hierarchy.h \
	client/run/meter.c client/run/meter.h \
	client/run/report.c client/run/report.h \
	client/run/run.c \
	client/run/scope.c client/run/scope.h \
	client/run/version1.c client/run/version1.h \
	client/short-name.c client/short-name.h \
	client/snapshot-csv.c \
	client/snapshot-table.c \
	client/status.c \
	client/table.c client/table.h \
	client/text.c client/text.h \
	client/top/arrange.c \
	client/top/drill.c client/top/drill.h \
	client/top/frames.c client/top/frames.h \
	client/top/grid.c client/top/grid.h \
	client/top/keys.c \
	client/top/page-cgroups.c \
	client/top/page-processes.c \
	client/top/recording.c client/top/recording.h \
	client/top/screen.c client/top/screen.h \
	client/top/sparkline.c client/top/sparkline.h \
	client/top/timeline.c client/top/timeline.h \
	client/top/top.c client/top/top.h \
	client/usage.c client/usage.h
client_libs = client/libclient.a $(libcgperf_parts) $(SYSTEMD_LIBS) $(CGROUP_LIBS) $(NCURSES_LIBS) -lm

bin_PROGRAMS += cgperfctl
cgperfctl_SOURCES = client/main.c
cgperfctl_LDADD = $(client_libs)

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = client/completion/cgperfctl client/completion/cgperfd
dist_man_MANS += docs/man/cgperfctl.1 docs/man/libcgperf.3
EXTRA_DIST += examples/busiest.c tests/system/recording-0.1.jsonl

unit_tests += tests/unit/test-libcgperf tests/unit/test-cgperfctl
tests_unit_test_libcgperf_LDADD = $(unit_libs) $(libcgperf_parts)
tests_unit_test_cgperfctl_LDADD = $(unit_libs) $(client_libs)
fuzzers += tests/fuzz/fuzz-client
tests_fuzz_fuzz_client_LDADD = $(fuzz_libs) $(client_libs)
