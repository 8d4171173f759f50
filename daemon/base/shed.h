/* SPDX-License-Identifier: MIT */
#pragma once

/*
 * Gives back the memory that starting took. Loading the hooks took a copy of the kernel's BTF. And
 * libraries such as GnuTLS, which comes with libmicrohttpd, were linked and set up, and never run
 * again. What does run is faulted back in.
 */
void shed_start(void);
