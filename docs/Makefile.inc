# The manual.

dist_man_MANS = %D%/man/cgperfctl.1 %D%/man/libcgperf.3 %D%/man/cgperf.conf.5 %D%/man/cgperfd.8
dist_doc_DATA = README.md $(srcdir)/%D%/*.md %D%/cost.svg %D%/report.png \
	%D%/snapshot.schema.json
