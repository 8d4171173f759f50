# Event names, CPU lists, processes and the doctor.

daemon_libdaemon_a_SOURCES += \
	daemon/doctor/facts.c daemon/doctor/facts.h \
	daemon/doctor/findings.c daemon/doctor/findings.h \
	daemon/doctor/doctor.c daemon/doctor/doctor.h \
	daemon/host/cpu-list.c daemon/host/cpu-list.h \
	daemon/host/event-catalog.c daemon/host/event-catalog.h \
	daemon/host/event-draft.c daemon/host/event-draft.h \
	daemon/host/event-failure.c \
	daemon/host/event-generic.c daemon/host/event-generic.h \
	daemon/host/event-name.c daemon/host/event-name.h \
	daemon/host/event-probe.c daemon/host/event-probe.h \
	daemon/host/event-spec.c daemon/host/event-spec.h \
	daemon/host/event-suggest.c daemon/host/event-suggest.h \
	daemon/host/event-sysfs.c daemon/host/event-sysfs.h \
	daemon/host/event-terms.c daemon/host/event-terms.h \
	daemon/host/event-tracepoint.c daemon/host/event-tracepoint.h \
	daemon/host/event-vendor.c daemon/host/event-vendor.h \
	daemon/host/pmu.c daemon/host/pmu.h \
	daemon/host/process-status.c daemon/host/process-status.h \
	daemon/host/processes.c daemon/host/processes.h \
	daemon/host/text-file.c daemon/host/text-file.h \
	daemon/doctor/list-events.c daemon/doctor/list-events.h

# Machines as folders, for what no host or guest has.
check_LIBRARIES += tests/libmachines.a
tests_libmachines_a_SOURCES = \
	tests/support/event-text.c tests/support/event-text.h \
	tests/support/machines.c tests/support/machines.h
machine_test_libs = $(unit_libs) tests/libmachines.a $(daemon_libs)

unit_tests += \
	tests/unit/test-cpu-list \
	tests/unit/test-doctor \
	tests/unit/test-event-spec \
	tests/unit/test-event-vendor \
	tests/unit/test-processes
tests_unit_test_cpu_list_LDADD = $(machine_test_libs)
tests_unit_test_doctor_LDADD = $(machine_test_libs)
tests_unit_test_event_spec_LDADD = $(machine_test_libs)
tests_unit_test_event_vendor_LDADD = $(machine_test_libs)
tests_unit_test_processes_LDADD = $(machine_test_libs)

fuzzers += tests/fuzz/fuzz-cpu-list tests/fuzz/fuzz-events tests/fuzz/fuzz-process-status
tests_fuzz_fuzz_cpu_list_LDADD = $(fuzz_libs) $(daemon_libs)
tests_fuzz_fuzz_events_LDADD = $(fuzz_libs) tests/libmachines.a $(daemon_libs)
tests_fuzz_fuzz_process_status_LDADD = $(fuzz_libs) $(daemon_libs)

# The system tests compare its encodings with perf's.
noinst_PROGRAMS += tests/print-events
tests_print_events_SOURCES = tests/support/print-events.c tests/support/event-text.c
tests_print_events_LDADD = $(daemon_libs)
