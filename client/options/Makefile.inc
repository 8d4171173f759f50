# The command line.

client_libclient_a_SOURCES += \
	%D%/handles.h \
	%D%/options.c %D%/options.h \
	%D%/usage.c %D%/usage.h
