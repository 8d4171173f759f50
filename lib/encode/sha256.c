/* SPDX-License-Identifier: MIT */
#include "encode/sha256.h"

#include <endian.h>
#include <string.h>

#define BLOCK_SIZE 64

/* The fractions of the square roots of the first 8 primes, and the cube roots of the first 64. */
static const uint32_t initial[SHA256_WORDS] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uint32_t rounds[64] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

static uint32_t rotate(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static void expand(const void *block, uint32_t words[64])
{
	memcpy(words, block, BLOCK_SIZE);
	for (size_t i = 0; i < 16; i++)
		words[i] = be32toh(words[i]);
	for (size_t i = 16; i < 64; i++) {
		uint32_t far = words[i - 15], near = words[i - 2];

		words[i] = words[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
			   words[i - 7] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
	}
}

static void absorb(uint32_t state[SHA256_WORDS], const void *block)
{
	uint32_t words[64], v[SHA256_WORDS];

	expand(block, words);
	memcpy(v, state, sizeof(v));
	for (size_t i = 0; i < 64; i++) {
		uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
				 ((v[4] & v[5]) ^ (~v[4] & v[6])) + rounds[i] + words[i];
		uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
				  ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
		uint32_t next[] = {
			first + second, v[0], v[1], v[2], v[3] + first, v[4], v[5], v[6]
		};

		memcpy(v, next, sizeof(v));
	}
	for (size_t i = 0; i < SHA256_WORDS; i++)
		state[i] += v[i];
}

void sha256(const char *bytes, size_t length, uint32_t digest[SHA256_WORDS])
{
	uint64_t bits = htobe64((uint64_t)length * 8);
	unsigned char last[BLOCK_SIZE] = { 0 };

	memcpy(digest, initial, sizeof(initial));
	for (; length >= BLOCK_SIZE; bytes += BLOCK_SIZE, length -= BLOCK_SIZE)
		absorb(digest, bytes);
	memcpy(last, bytes, length);
	last[length] = 0x80;
	if (length >= BLOCK_SIZE - sizeof(bits)) {
		absorb(digest, last);
		memset(last, 0, sizeof(last));
	}
	memcpy(last + BLOCK_SIZE - sizeof(bits), &bits, sizeof(bits));
	absorb(digest, last);
}
