# The command line.

client_libclient_a_SOURCES += \
	%D%/options.c %D%/options.h \
	%D%/usage.c %D%/usage.h \
	%D%/when.c %D%/when.h
