AC_PREREQ([2.69])
AC_INIT([cgperf], [0.2.0])
AC_CONFIG_SRCDIR([lib/common/util.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([build-config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_SED
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_CHECK_TYPE([__int128], [], [AC_MSG_ERROR([cgperf needs a 64-bit machine])])
AC_CHECK_FUNC([closefrom], [], [AC_MSG_ERROR([cgperf needs glibc 2.34 or later])])

PKG_CHECK_MODULES([SYSTEMD], [libsystemd >= 247])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([MHD], [libmicrohttpd >= 0.9.72])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.68])
PKG_CHECK_MODULES([MD], [libmd])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.31])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([CAP], [libcap])
PKG_CHECK_MODULES([NCURSES], [ncursesw])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash is missing])])
# libpfm4 is loaded when a name needs it.
AC_CHECK_HEADER([perfmon/pfmlib_perf_event.h], [], [AC_MSG_ERROR([libpfm4 is missing])])
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [],
		  [AC_MSG_WARN([Check is missing: "make check" will not build])])

AC_ARG_WITH([libcgroup],
	    [AS_HELP_STRING([--without-libcgroup], [leave out cgroup v1; needs no libcgroup])],
	    [], [with_libcgroup=yes])
AS_IF([test "$with_libcgroup" != no],
      [PKG_CHECK_MODULES([CGROUP], [libcgroup],
			 [AC_DEFINE([HAVE_LIBCGROUP], [1], [Define to support cgroup v1.])],
			 [AC_MSG_ERROR([libcgroup is missing. Install it, or use --without-libcgroup,
which gives up only cgroup v1])])])

AC_ARG_ENABLE([bpf],
	      [AS_HELP_STRING([--disable-bpf], [leave out the bpf engine; needs no clang or libbpf])],
	      [], [enable_bpf=yes])
AC_ARG_VAR([CLANG], [the compiler for the BPF program])
AC_ARG_VAR([BPFTOOL], [the generator of the BPF skeleton])
AS_IF([test "$enable_bpf" = yes], [
	PKG_CHECK_MODULES([BPF], [libbpf >= 1.0], [], [
		found=`$PKG_CONFIG --modversion libbpf 2>/dev/null || echo none`
		AC_MSG_ERROR([the bpf engine needs libbpf 1.0 or later, and this system has $found.
Install one, and name the folder of its libbpf.pc in PKG_CONFIG_PATH; or use --disable-bpf])])
	dnl AC_PATH_PROG would overrule a name that has no folder, such as clang-19.
	AS_IF([test -z "$CLANG"], [AC_PATH_PROG([CLANG], [clang])])
	AS_IF([test -z "$BPFTOOL"], [AC_PATH_PROG([BPFTOOL], [bpftool], [], [$PATH:/usr/sbin:/sbin])])
	AS_IF([test -z "$CLANG" || test -z "$BPFTOOL"],
	      [AC_MSG_ERROR([the bpf engine needs clang and bpftool; or use --disable-bpf])])

	# For BPF, clang does not look where a distribution keeps its architecture's headers.
	echo '#include <asm/types.h>' >conftest.c
	headers=`$CC $CPPFLAGS $CFLAGS -E conftest.c | $SED -n 's|^# 1 "\(.*\)/asm/types.h".*|\1|p' |
		 $SED 1q`
	# Without -mcpu, a new clang emits instructions that Linux 5.10 refuses.
	AC_SUBST([BPF_TARGET], ["-target bpf -mcpu=v2 -idirafter $headers"])
	AC_MSG_CHECKING([whether clang and bpftool work])
	echo '__u32 value = 1;' >>conftest.c
	AS_IF([! $CLANG $BPF_TARGET -g -O2 -c conftest.c -o conftest.o 2>&AS_MESSAGE_LOG_FD],
	      [AC_MSG_ERROR([$CLANG cannot compile for BPF; config.log has its words.
Name another in CLANG, or use --disable-bpf])])
	AS_IF([! { $BPFTOOL gen object conftest.bpf.o conftest.o &&
		   $BPFTOOL gen skeleton conftest.bpf.o name test; } >/dev/null 2>&AS_MESSAGE_LOG_FD],
	      [AC_MSG_ERROR([$BPFTOOL cannot make a skeleton; config.log has its words.
It must be from Linux 5.13 or later. Ubuntu's is a wrapper, which needs the running kernel's
linux-tools: install linux-tools-generic, and name the real one in /usr/lib/linux-tools in BPFTOOL.
Or use --disable-bpf])])
	AC_MSG_RESULT([yes])
	AC_DEFINE([HAVE_BPF], [1], [Define to build the bpf engine.])
])
AM_CONDITIONAL([BPF], [test "$enable_bpf" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AC_ARG_ENABLE([fuzzing],
	      [AS_HELP_STRING([--enable-fuzzing], [link tests/fuzz with libFuzzer; needs CC=clang])])
AS_IF([test "$enable_sanitizers" = yes || test "$enable_fuzzing" = yes],
      [SANITIZE="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AS_IF([test "$enable_fuzzing" = yes], [SANITIZE="$SANITIZE -fsanitize=fuzzer-no-link"])
AC_SUBST([SANITIZE])
AC_SUBST([FUZZER_LIBS], [-Wc,-fsanitize=fuzzer])
AM_CONDITIONAL([FUZZING], [test "$enable_fuzzing" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
