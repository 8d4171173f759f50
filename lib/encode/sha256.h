/* SPDX-License-Identifier: MIT */
/* SHA-256. It only shortens names, which is not worth linking a cryptography library for. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SHA256_WORDS 8

void sha256(const char *bytes, size_t length, uint32_t digest[SHA256_WORDS]);
