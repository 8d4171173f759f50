# Event names, CPU lists, processes and the doctor.

daemon_libdaemon_a_SOURCES += \
	daemon/doctor-facts.c daemon/doctor-facts.h \
	daemon/doctor-findings.c daemon/doctor-findings.h \
	daemon/doctor.c daemon/doctor.h \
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
	daemon/list-events.c daemon/list-events.h
