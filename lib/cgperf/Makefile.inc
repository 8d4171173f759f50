# libcgperf. It and cgperfctl are made of the same objects, so that cgperfctl stands alone.

noinst_LTLIBRARIES += lib/libcgperf-objects.la
lib_libcgperf_objects_la_SOURCES = \
	%D%/client.c %D%/client.h \
	%D%/event.c \
	%D%/layout.h \
	%D%/nodes.c %D%/nodes.h \
	%D%/parse.c \
	%D%/processes.c \
	%D%/reply.c %D%/reply.h \
	%D%/request.c \
	%D%/row.c %D%/row.h \
	%D%/snapshot.c %D%/snapshot.h \
	%D%/status.c \
	%D%/stream.c \
	%D%/transfer.c %D%/transfer.h \
	%D%/waits.c
libcgperf_parts = lib/libcgperf-objects.la lib/libcommon.la $(CURL_LIBS)

include_HEADERS = %D%/cgperf.h
lib_LTLIBRARIES += lib/libcgperf.la
lib_libcgperf_la_SOURCES =
lib_libcgperf_la_LIBADD = $(libcgperf_parts)
lib_libcgperf_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:1 \
	-Wl,--version-script=$(srcdir)/%D%/libcgperf.sym
EXTRA_lib_libcgperf_la_DEPENDENCIES = %D%/libcgperf.sym

pkgconfig_DATA = lib/libcgperf.pc
lib/libcgperf.pc: %D%/libcgperf.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) lib && $(SED) -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' $< >$@
CLEANFILES += lib/libcgperf.pc
EXTRA_DIST += %D%/libcgperf.pc.in %D%/libcgperf.sym
