# Arithmetic over counts.

lib_libintervals_a_SOURCES += \
	%D%/alias.c %D%/alias.h \
	%D%/formula.c %D%/formula.h \
	%D%/metric.c %D%/metric.h
