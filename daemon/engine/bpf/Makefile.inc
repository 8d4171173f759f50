# The daemon's side of the bpf engine.

daemon_libdaemon_a_SOURCES += %D%/bank.c %D%/bank.h %D%/shared.h

if BPF
daemon_libdaemon_a_SOURCES += \
	%D%/bpf.c \
	%D%/cpu.c %D%/cpu.h \
	%D%/notifications.c %D%/notifications.h \
	%D%/overhead.c %D%/overhead.h \
	%D%/plan.c %D%/plan.h \
	%D%/program.c %D%/program.h \
	%D%/rest.c %D%/rest.h
BUILT_SOURCES += %D%/hooks.skel.h
endif
