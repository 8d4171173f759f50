# The ring engine.

daemon_libdaemon_a_SOURCES += \
	%D%/buffer.c %D%/buffer.h \
	%D%/cpu.c %D%/cpu.h \
	%D%/groups.c %D%/groups.h \
	%D%/names.c %D%/names.h \
	%D%/record.c %D%/record.h \
	%D%/ring.c \
	%D%/slicer.c %D%/slicer.h
