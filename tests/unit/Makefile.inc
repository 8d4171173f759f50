# The unit tests. Each is built from the C file of its name.

unit_tests = \
	%D%/test-answer \
	%D%/test-archive \
	%D%/test-archive-model \
	%D%/test-blame \
	%D%/test-busiest \
	%D%/test-cgperfctl \
	%D%/test-cgperfctl-names \
	%D%/test-common \
	%D%/test-config-file \
	%D%/test-config \
	%D%/test-counters \
	%D%/test-cpu-list \
	%D%/test-crew \
	%D%/test-doctor \
	%D%/test-encode \
	%D%/test-event-spec \
	%D%/test-event-tables \
	%D%/test-event-vendor \
	%D%/test-group-totals \
	%D%/test-groups \
	%D%/test-helper \
	%D%/test-history \
	%D%/test-journal \
	%D%/test-labels-builtin \
	%D%/test-labels \
	%D%/test-layout \
	%D%/test-ledger-model \
	%D%/test-libcgperf \
	%D%/test-lookups \
	%D%/test-metric \
	%D%/test-name-table \
	%D%/test-nodes \
	%D%/test-plausible \
	%D%/test-process-sums \
	%D%/test-processes \
	%D%/test-query \
	%D%/test-report \
	%D%/test-ring-record \
	%D%/test-run \
	%D%/test-scaling \
	%D%/test-select \
	%D%/test-self-count \
	%D%/test-server-limits \
	%D%/test-server \
	%D%/test-slicer \
	%D%/test-sort \
	%D%/test-tree \
	%D%/test-when \
	%D%/test-why

unit_libs = tests/libunit.a $(CHECK_LIBS)
LDADD = $(unit_libs) tests/libsample.a tests/libmachines.a $(daemon_libs)
# What answers a query needs nothing of the daemon.
tests_unit_test_answer_LDADD = $(unit_libs) tests/libsample.a $(intervals_libs)
tests_unit_test_layout_LDADD = $(tests_unit_test_answer_LDADD)
tests_unit_test_archive_LDADD = tests/libworld.a $(unit_libs) $(client_libs)
tests_unit_test_archive_model_LDADD = $(tests_unit_test_archive_LDADD)
tests_unit_test_server_LDADD = tests/libserving.a $(LDADD)
tests_unit_test_server_limits_LDADD = tests/libserving.a $(LDADD)
tests_unit_test_libcgperf_LDADD = $(unit_libs) $(libcgperf_parts)
tests_unit_test_nodes_LDADD = $(unit_libs) $(libcgperf_parts) $(JANSSON_LIBS)
tests_unit_test_cgperfctl_LDADD = $(unit_libs) $(client_libs)
tests_unit_test_cgperfctl_names_LDADD = $(unit_libs) $(client_libs)
tests_unit_test_run_LDADD = $(unit_libs) $(client_libs)
tests_unit_test_report_LDADD = $(unit_libs) $(client_libs)
tests_unit_test_when_LDADD = $(unit_libs) $(client_libs)
tests_unit_test_why_LDADD = $(unit_libs) $(client_libs)

EXTRA_DIST += %D%/labels-text.h %D%/replies.h
