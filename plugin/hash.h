// A quick hash that tells whether arrays have changed. It is no defence against chosen input.
#ifndef MJCL_HASH_H_
#define MJCL_HASH_H_

#include <stdint.h>
#include <string.h>

static inline uint64_t mjcl_hash_word(uint64_t hash, uint64_t word) {
  // The product carries low bits up, and the shift brings the high ones down again.
  hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
  return hash ^ (hash >> 29);
}

static inline uint64_t mjcl_hash_bytes(uint64_t hash, const void* bytes, size_t size_bytes) {
  const unsigned char* next = bytes;
  hash = mjcl_hash_word(hash, size_bytes);
  for (uint64_t word; size_bytes >= sizeof word; size_bytes -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = mjcl_hash_word(hash, word);
  }
  for (size_t i = 0; i < size_bytes; i++) {
    hash = mjcl_hash_word(hash, next[i]);
  }
  return hash;
}

#endif  // MJCL_HASH_H_
