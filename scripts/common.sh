# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the scripts share: messages, and builds outside the sources.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH=$PATH:/usr/sbin:/sbin

# The ordinary build. Sources that were configured in place allow no other.
[ -f "$top/config.status" ] && build=$top || build=$top/_build
build=$(realpath -m "${CGPERF_BUILD:-$build}")
# shellcheck disable=SC2034 # for the scripts that read this file
sanitized=$top/_build-sanitize sanitize_options=(--enable-sanitizers CFLAGS='-O1 -g')

say() {
	printf '==> %s\n' "$*"
}

die() {
	printf '%s: %s\n' "$0" "$*" >&2
	exit 1
}

need_root() {
	[ "$EUID" -eq 0 ] || die "needs root $1; run it with sudo"
}

# configure_build DIRECTORY [OPTION...]: a directory that is configured already is left as it is.
configure_build() {
	local directory=$1
	shift
	[ ! -f "$directory/Makefile" ] || return 0
	[ -x "$top/configure" ] || "$top/autogen.sh" >/dev/null || return
	mkdir -p "$directory"
	(cd "$directory" && "$top/configure" --quiet "$@")
}

# pytest_on BUILD REPORT PYTEST-ARGUMENT...
pytest_on() {
	say "pytest ${*:3}"
	(cd "$top" && CGPERF_BUILD=$1 /usr/bin/python3 -B -m pytest --junitxml="$2" "${@:3}")
}

# make_in DIRECTORY [TARGET...]
make_in() {
	make --silent --jobs="$(nproc)" LIBTOOLFLAGS=--silent -C "$@"
}
