# Parsing a query, and answering it.

lib_libintervals_a_SOURCES += \
	%D%/glob.c %D%/glob.h \
	%D%/query.c %D%/query.h \
	%D%/select.c %D%/select.h \
	%D%/value.c %D%/value.h
