# Tables, CSV and text for terminals.

client_libclient_a_SOURCES += \
	%D%/column.c %D%/column.h \
	%D%/csv.c %D%/csv.h \
	%D%/fit.c %D%/fit.h \
	%D%/format.c %D%/format.h \
	%D%/names.c %D%/names.h \
	%D%/outline.c %D%/outline.h \
	%D%/printer.c %D%/printer.h \
	%D%/process-list.c %D%/process-list.h \
	%D%/short-name.c %D%/short-name.h \
	%D%/snapshot-csv.c \
	%D%/snapshot-table.c \
	%D%/table.c %D%/table.h \
	%D%/wait-list.c %D%/wait-list.h
