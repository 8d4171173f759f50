# The command line.

client_libclient_a_SOURCES += \
	%D%/check.c %D%/check.h \
	%D%/options.c %D%/options.h \
	%D%/usage.c %D%/usage.h \
	%D%/when.c %D%/when.h
