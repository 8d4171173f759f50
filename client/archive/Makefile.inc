# Answers from an archive, with no daemon.

client_libclient_a_SOURCES += \
	%D%/archive-client.c %D%/archive-client.h \
	%D%/archive-file.c %D%/archive-file.h
