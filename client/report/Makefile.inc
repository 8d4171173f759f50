# cgperfctl report: from replies to series and episodes, and from those to a page.

client_libclient_a_SOURCES += \
	%D%/axis.c %D%/axis.h \
	%D%/gather.c %D%/gather.h \
	%D%/html.c %D%/html.h \
	%D%/judgement.c %D%/judgement.h \
	%D%/matrix.c %D%/matrix.h \
	%D%/page.c %D%/page.h \
	%D%/plot.c %D%/plot.h \
	%D%/print.h \
	%D%/print-charts.c \
	%D%/print-coverage.c \
	%D%/print-tables.c \
	%D%/print-verdicts.c \
	%D%/rank.h \
	%D%/report.c \
	%D%/series.c %D%/series.h \
	%D%/spells.c %D%/spells.h \
	%D%/workloads.c %D%/workloads.h

# The style sheet, as a C string.
%D%/style.inc: %D%/style.css
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		sed 's/[\\"]/\\&/g; s/^ */"/; s/$$/\\n"/' $(srcdir)/%D%/style.css >$@.new && mv $@.new $@

BUILT_SOURCES += %D%/style.inc
CLEANFILES += %D%/style.inc
EXTRA_DIST += %D%/style.css
