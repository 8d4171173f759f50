# The units.

# Below the prefix, so that any prefix works. systemd looks in /usr/local/lib as well as /usr/lib.
systemdunitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
dropindir = $(docdir)/examples

nodist_systemdunit_DATA = %D%/cgperfd.service
dist_systemdunit_DATA = %D%/cgperfd.socket
dist_sysusers_DATA = %D%/cgperf.conf
dist_dropin_DATA = %D%/perfmon-only.conf

%D%/cgperfd.service: %D%/cgperfd.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && \
		$(SED) 's|@sbindir[@]|$(sbindir)|' $(srcdir)/%D%/cgperfd.service.in >$@.tmp && \
		mv $@.tmp $@
CLEANFILES += %D%/cgperfd.service
EXTRA_DIST += %D%/cgperfd.service.in
