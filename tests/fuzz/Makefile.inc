# The fuzzers. Unless built with libFuzzer, each replays its corpus.

fuzzers = \
	%D%/fuzz-archive \
	%D%/fuzz-block \
	%D%/fuzz-client \
	%D%/fuzz-config \
	%D%/fuzz-cpu-list \
	%D%/fuzz-cpu-model \
	%D%/fuzz-event-list \
	%D%/fuzz-event-tables \
	%D%/fuzz-events \
	%D%/fuzz-frame \
	%D%/fuzz-helper \
	%D%/fuzz-labels \
	%D%/fuzz-metric \
	%D%/fuzz-names \
	%D%/fuzz-nodes \
	%D%/fuzz-number \
	%D%/fuzz-process-status \
	%D%/fuzz-query \
	%D%/fuzz-ring \
	%D%/fuzz-when

if FUZZING
fuzz_main = $(FUZZER_LIBS)
else
fuzz_main = tests/libreplay.a
endif
fuzz_libs = $(fuzz_main) tests/libsample.a tests/libmachines.a $(daemon_libs)

tests_fuzz_fuzz_client_LDADD = $(fuzz_main) $(client_libs)
tests_fuzz_fuzz_archive_LDADD = $(fuzz_main) $(client_libs)
tests_fuzz_fuzz_block_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_config_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_cpu_list_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_cpu_model_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_event_list_LDADD = $(fuzz_main) $(client_libs)
tests_fuzz_fuzz_event_tables_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_events_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_frame_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_helper_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_labels_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_metric_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_names_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_nodes_LDADD = $(fuzz_main) $(libcgperf_parts) $(JANSSON_LIBS)
tests_fuzz_fuzz_number_LDADD = $(fuzz_main) lib/libcommon.la
tests_fuzz_fuzz_process_status_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_query_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_ring_LDADD = $(fuzz_libs)
tests_fuzz_fuzz_when_LDADD = $(fuzz_main) $(client_libs)

EXTRA_DIST += %D%/corpus
