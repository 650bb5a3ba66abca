#include "calibration/entries.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <expat.h>
#include <yaml.h>

#include "calibration/numbers.h"
#include "status.h"

enum { MOST_BYTES = 16 << 20, MOST_DEPTH = 32 };
#define SPACES " \t\r\n"

typedef struct {
  mjcl_entries* entries;
  bool lacks_memory;
  int depth;                   // 1 among the top-level keys
  bool in_map;                 // what a top-level key holds has keys of its own
  bool in_data;                // and this is the one called "data"
  bool wants_key;              // YAML, at depth 1 and 2: the next node is a key
  MJCL_LIST(char) characters;  // XML: since the last tag
  XML_Parser xml;
} reader;

static void add_text(reader* r, const char* text, size_t length) {
  const size_t at = r->entries->text.count;
  r->lacks_memory = r->lacks_memory || !MJCL_LIST_RESIZE(&r->entries->text, at + length + 1);
  if (!r->lacks_memory) {
    memcpy(r->entries->text.items + at, text, length);
  }
}

static void add_key(reader* r, const char* key, size_t line) {
  mjcl_entry* entry = MJCL_LIST_ADD(&r->entries->all);
  r->lacks_memory |= !entry;
  if (entry) {
    *entry = (mjcl_entry){.key_at = r->entries->text.count, .line = line};
  }
  add_text(r, key, strlen(key));
  r->in_map = r->in_data = false;
}

static void add_value(reader* r, const char* text, size_t length) {
  if (r->entries->all.count > 0 && (!r->in_map || r->in_data)) {
    add_text(r, text, length);
    r->entries->all.items[r->entries->all.count - 1].count++;
  }
}

static void take_event(reader* r, const yaml_event_t* event) {
  if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
    r->depth++;
    r->in_map = r->depth == 2 ? event->type == YAML_MAPPING_START_EVENT : r->in_map;
    r->wants_key = event->type == YAML_MAPPING_START_EVENT && r->depth <= 2;
    return;
  }
  const char* text = event->type == YAML_SCALAR_EVENT ? (const char*)event->data.scalar.value : "";
  if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
    r->depth--;
  } else if (r->wants_key) {
    if (r->depth == 1) {
      add_key(r, text, event->start_mark.line + 1);
    }
    r->in_data = r->depth == 2 && strcmp(text, "data") == 0;
    r->wants_key = false;
    return;
  } else {
    add_value(r, text, strlen(text));
  }
  r->wants_key = r->depth == 1 || (r->depth == 2 && r->in_map);
}

// Only the first document: a ROS topic's echo has one for each message.
static mjcl_status read_yaml(reader* r, char* text, size_t size, mjcl_error* error) {
  // OpenCV opens with "%YAML:1.0", which is not YAML. This makes a comment of it.
  char* directive = strstr(text, "%YAML");
  if (directive && directive <= text + strspn(text, "\xEF\xBB\xBF" SPACES)) {
    *directive = '#';
  }
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser)) {
    return MJCL_NO_MEMORY("a YAML parser");
  }
  yaml_parser_set_input_string(&parser, (const unsigned char*)text, size);
  mjcl_status status = MJCL_OK;
  for (bool has_ended = false; !has_ended && r->depth < MOST_DEPTH;) {
    yaml_event_t event;
    if (!yaml_parser_parse(&parser, &event)) {
      status =
          MJCL_REFUSE("%s, line %zu: %s; the file must be YAML, JSON or XML", r->entries->path,
                      parser.problem_mark.line + 1, parser.problem ? parser.problem : "no memory");
      break;
    }
    has_ended = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
    if (event.type > YAML_DOCUMENT_END_EVENT) {
      take_event(r, &event);
    }
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  return status;
}

static void on_start(void* context, const char* name, const char** attributes) {
  (void)attributes;
  reader* r = context;
  r->characters.count = 0;
  if (++r->depth == 2) {
    add_key(r, name, XML_GetCurrentLineNumber(r->xml));
  } else if (r->depth == 3) {
    r->in_map = true;
    r->in_data = strcmp(name, "data") == 0;
  }
}

static void on_characters(void* context, const char* text, int length) {
  reader* r = context;
  const size_t at = r->characters.count;
  r->lacks_memory = r->lacks_memory || !MJCL_LIST_RESIZE(&r->characters, at + (size_t)length);
  if (!r->lacks_memory) {
    memcpy(r->characters.items + at, text, (size_t)length);
  }
}

static void on_end(void* context, const char* name) {
  (void)name;
  reader* r = context;
  on_characters(r, "", 1);
  const char* word = r->lacks_memory ? "" : r->characters.items;
  for (word += strspn(word, SPACES); *word; word += strspn(word, SPACES)) {
    add_value(r, word, strcspn(word, SPACES));
    word += strcspn(word, SPACES);
  }
  r->characters.count = 0;
  r->depth--;
}

static mjcl_status read_xml(reader* r, const char* text, size_t size, mjcl_error* error) {
  r->xml = XML_ParserCreate(NULL);
  if (!r->xml) {
    return MJCL_NO_MEMORY("an XML parser");
  }
  XML_SetUserData(r->xml, r);
  XML_SetElementHandler(r->xml, on_start, on_end);
  XML_SetCharacterDataHandler(r->xml, on_characters);
  const mjcl_status status =
      XML_Parse(r->xml, text, (int)size, 1) == XML_STATUS_OK
          ? MJCL_OK
          : MJCL_REFUSE("%s, line %lu: %s", r->entries->path, XML_GetCurrentLineNumber(r->xml),
                        XML_ErrorString(XML_GetErrorCode(r->xml)));
  XML_ParserFree(r->xml);
  free(r->characters.items);
  return status;
}

static mjcl_status read_text(reader* r, char* text, size_t capacity, mjcl_error* error) {
  const char* path = r->entries->path;
  FILE* file = fopen(path, "rb");
  const size_t size = file ? fread(text, 1, capacity, file) : 0;
  const int fault = !file || ferror(file) ? errno : 0;
  if (file) {
    (void)fclose(file);
  }
  if (fault) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(fault));
  }
  MJCL_REQUIRE(size < MOST_BYTES, "%s has %d MiB or more, so it is no camera file", path,
               MOST_BYTES >> 20);
  MJCL_REQUIRE(size < capacity, "%s grew while it was read", path);
  const bool is_xml = text[strspn(text, "\xEF\xBB\xBF" SPACES)] == '<';
  MJCL_TRY(is_xml ? read_xml(r, text, size, error) : read_yaml(r, text, size, error));
  MJCL_REQUIRE(r->depth < MOST_DEPTH, "%s is nested %d deep, so it is no camera file", path,
               MOST_DEPTH);
  return r->lacks_memory ? MJCL_NO_MEMORY("a camera file") : MJCL_OK;
}

mjcl_status mjcl_entries_load(const char* path, mjcl_entries* entries, mjcl_error* error) {
  *entries = (mjcl_entries){.path = path};
  // Pipes and the like tell no size.
  struct stat file;
  const bool is_small = stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0 &&
                        file.st_size < MOST_BYTES;
  const size_t capacity = is_small ? (size_t)file.st_size + 1 : MOST_BYTES;
  char* text = calloc(capacity + 1, 1);
  const mjcl_status status = text ? read_text(&(reader){.entries = entries}, text, capacity, error)
                                  : MJCL_NO_MEMORY("a camera file");
  free(text);
  return status;
}

void mjcl_entries_free(mjcl_entries* entries) {
  free(entries->all.items);
  free(entries->text.items);
}

mjcl_status mjcl_entries_find(const mjcl_entries* entries, const char* const* keys,
                              const mjcl_entry** entry_out, mjcl_error* error) {
  *entry_out = NULL;
  for (; *keys && !*entry_out; keys++) {
    for (size_t i = 0; i < entries->all.count; i++) {
      const mjcl_entry* entry = &entries->all.items[i];
      if (strcasecmp(entries->text.items + entry->key_at, *keys) == 0) {
        MJCL_REQUIRE(!*entry_out, "%s has %s twice, on lines %zu and %zu; remove one",
                     entries->path, *keys, (*entry_out)->line, entry->line);
        *entry_out = entry;
      }
    }
  }
  return MJCL_OK;
}

const char* mjcl_entry_text(const mjcl_entries* entries, const mjcl_entry* entry) {
  return entry && entry->count > 0 ? strchr(entries->text.items + entry->key_at, '\0') + 1 : "";
}

mjcl_status mjcl_entry_numbers(const mjcl_entries* entries, const mjcl_entry* entry, size_t count,
                               double* numbers, mjcl_error* error) {
  const char *key = entries->text.items + entry->key_at, *word = key;
  MJCL_REQUIRE(entry->count == count, "%s, line %zu: %s has %zu values; it must have %zu",
               entries->path, entry->line, key, entry->count, count);
  for (size_t i = 0; i < count; i++) {
    word = strchr(word, '\0') + 1;
    char* rest;
    const locale_t before = mjcl_plain_numbers_begin();
    numbers[i] = strtod(strcmp(word, ".inf") == 0 ? "inf" : word, &rest);
    mjcl_plain_numbers_end(before);
    MJCL_REQUIRE(*word && !*rest && !isnan(numbers[i]),
                 "%s, line %zu: %s holds \"%s\", which is not a number", entries->path, entry->line,
                 key, word);
  }
  return MJCL_OK;
}
