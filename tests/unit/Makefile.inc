# The unit tests. Each is built from the C file of its name.

unit_tests = \
	%D%/base/test-common \
	%D%/base/test-crew \
	%D%/base/test-sort \
	%D%/client/test-cgperfctl \
	%D%/client/test-cgperfctl-names \
	%D%/client/test-report \
	%D%/client/test-run \
	%D%/client/test-when \
	%D%/client/test-why \
	%D%/config/test-config \
	%D%/config/test-config-file \
	%D%/config/test-labels \
	%D%/config/test-labels-builtin \
	%D%/config/test-metric \
	%D%/counting/test-counters \
	%D%/counting/test-plausible \
	%D%/counting/test-ring-record \
	%D%/counting/test-self-count \
	%D%/counting/test-slicer \
	%D%/events/test-event-spec \
	%D%/events/test-event-tables \
	%D%/events/test-event-vendor \
	%D%/history/test-archive \
	%D%/history/test-archive-model \
	%D%/history/test-history \
	%D%/history/test-name-table \
	%D%/history/test-process-sums \
	%D%/host/test-cpu-list \
	%D%/host/test-doctor \
	%D%/host/test-helper \
	%D%/host/test-lookups \
	%D%/host/test-processes \
	%D%/ledger/test-blame \
	%D%/ledger/test-busiest \
	%D%/ledger/test-journal \
	%D%/ledger/test-ledger-model \
	%D%/ledger/test-scaling \
	%D%/ledger/test-tree \
	%D%/library/test-libcgperf \
	%D%/library/test-nodes \
	%D%/query/test-answer \
	%D%/query/test-encode \
	%D%/query/test-group-totals \
	%D%/query/test-groups \
	%D%/query/test-layout \
	%D%/query/test-query \
	%D%/query/test-select \
	%D%/server/test-server \
	%D%/server/test-server-limits

unit_libs = tests/libunit.a $(CHECK_LIBS)
LDADD = $(unit_libs) tests/libsample.a tests/libmachines.a $(daemon_libs)
# What answers a query needs nothing of the daemon.
%C%_query_test_answer_LDADD = $(unit_libs) tests/libsample.a $(intervals_libs)
%C%_query_test_layout_LDADD = $(%C%_query_test_answer_LDADD)
%C%_history_test_archive_LDADD = tests/libworld.a $(unit_libs) $(client_libs)
%C%_history_test_archive_model_LDADD = $(%C%_history_test_archive_LDADD)
%C%_server_test_server_LDADD = tests/libserving.a $(LDADD)
%C%_server_test_server_limits_LDADD = tests/libserving.a $(LDADD)
%C%_library_test_libcgperf_LDADD = $(unit_libs) $(libcgperf_parts)
%C%_library_test_nodes_LDADD = $(unit_libs) $(libcgperf_parts) $(JANSSON_LIBS)
%C%_client_test_cgperfctl_LDADD = $(unit_libs) $(client_libs)
%C%_client_test_cgperfctl_names_LDADD = $(unit_libs) $(client_libs)
%C%_client_test_run_LDADD = $(unit_libs) $(client_libs)
%C%_client_test_report_LDADD = $(unit_libs) $(client_libs)
%C%_client_test_when_LDADD = $(unit_libs) $(client_libs)
%C%_client_test_why_LDADD = $(unit_libs) $(client_libs)
