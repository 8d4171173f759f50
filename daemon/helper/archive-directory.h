/* SPDX-License-Identifier: MIT */
/* Makes the archive's directory, as systemd's StateDirectory= would. */
#pragma once

#include "common/error.h"

/*
 * Returns a descriptor. Root gives the directory to `user`, or to the default one for NULL; but
 * only if it is root's own, holds nothing but an archive, and has no symbolic link in its path.
 */
int archive_directory_open(const char *path, const char *user, struct error *error);
