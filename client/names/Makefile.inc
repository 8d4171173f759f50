# The names of cgroups and groups, and the way back from a name to a path.

client_libclient_a_SOURCES += \
	%D%/group-name.c %D%/group-name.h \
	%D%/name-index.c %D%/name-index.h \
	%D%/resolve.c %D%/resolve.h \
	%D%/short-name.c %D%/short-name.h
