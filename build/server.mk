# Queries, encoders and the HTTP server.

daemon_libdaemon_a_SOURCES += \
	daemon/core/glob.c daemon/core/glob.h \
	daemon/core/query.c daemon/core/query.h \
	daemon/core/query-value.c daemon/core/query-value.h \
	daemon/core/select.c daemon/core/select.h \
	daemon/encode/counts.c daemon/encode/counts.h \
	daemon/encode/document.c daemon/encode/document.h \
	daemon/encode/encode.h \
	daemon/encode/keyed.c \
	daemon/encode/processes.c \
	daemon/encode/prometheus.c \
	daemon/encode/sha256.c daemon/encode/sha256.h \
	daemon/encode/snapshot.c \
	daemon/encode/status.c \
	daemon/encode/text.c daemon/encode/text.h \
	daemon/server/body.c daemon/server/body.h \
	daemon/server/bounds.h \
	daemon/server/client.c daemon/server/client.h \
	daemon/server/http.c \
	daemon/server/internal.h \
	daemon/server/listener.c \
	daemon/server/plain.c \
	daemon/server/queue.c \
	daemon/server/render.c \
	daemon/server/reply.c daemon/server/reply.h \
	daemon/server/route-intervals.c \
	daemon/server/route-processes.c \
	daemon/server/route-snapshot.c \
	daemon/server/routes.c daemon/server/routes.h \
	daemon/server/server.c daemon/server/server.h

check_LIBRARIES += tests/libsample.a
tests_libsample_a_SOURCES = tests/unit/sample.c tests/unit/sample.h

unit_tests += tests/unit/test-encode tests/unit/test-query tests/unit/test-select \
	tests/unit/test-server
tests_unit_test_encode_LDADD = tests/libsample.a $(LDADD)
tests_unit_test_select_LDADD = tests/libsample.a $(LDADD)
tests_unit_test_server_LDADD = tests/libsample.a $(LDADD)

dist_doc_DATA += docs/snapshot.schema.json

agentsdir = $(docdir)/examples
dist_agents_DATA = conf/collectd.conf conf/telegraf.conf
prometheusdir = $(agentsdir)/prometheus
dist_prometheus_DATA = conf/prometheus/alerts.yml conf/prometheus/prometheus.yml \
	conf/prometheus/recording.yml conf/prometheus/rules-test.yml

fuzzers += tests/fuzz/fuzz-query
tests_fuzz_fuzz_query_LDADD = tests/libsample.a $(fuzz_libs) $(daemon_libs)
