# Units, packages, scripts and documents.

# Below the prefix, so that any prefix works. systemd looks in /usr/local/lib as well as /usr/lib.
systemdunitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
dropindir = $(docdir)/examples

nodist_systemdunit_DATA = systemd/cgperfd.service
dist_systemdunit_DATA = systemd/cgperfd.socket
dist_sysusers_DATA = systemd/cgperf.conf
dist_dropin_DATA = systemd/perfmon-only.conf

systemd/cgperfd.service: systemd/cgperfd.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && \
		$(SED) 's|@sbindir[@]|$(sbindir)|' $(srcdir)/systemd/cgperfd.service.in >$@.tmp && \
		mv $@.tmp $@
CLEANFILES += systemd/cgperfd.service

dist_man_MANS += docs/man/cgperfd.8
dist_doc_DATA += README.md $(srcdir)/docs/*.md docs/cost.svg

EXTRA_DIST += tests/vm

# A directory is distributed with all that lies in it.
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

EXTRA_DIST += .clang-format .clang-tidy setup.cfg scripts systemd/cgperfd.service.in \
	debian/cgperf.install debian/cgperf.postrm debian/changelog debian/control \
	debian/copyright debian/libcgperf-dev.install debian/libcgperf0.install \
	debian/libcgperf0.symbols debian/not-installed debian/rules debian/source
