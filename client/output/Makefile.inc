# What tables, CSV and JSON are made of.

client_libclient_a_SOURCES += \
	%D%/column.c %D%/column.h \
	%D%/csv.c %D%/csv.h \
	%D%/fit.c %D%/fit.h \
	%D%/format.c %D%/format.h \
	%D%/json.c %D%/json.h \
	%D%/outline.c %D%/outline.h \
	%D%/table.c %D%/table.h
