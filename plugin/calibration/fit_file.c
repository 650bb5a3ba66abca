// A fit as a file: ROS's camera file, with further keys. Users keep these, so a key never changes
// its meaning, and a change that older releases would misread raises MJCL_FIT_FORMAT.
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <yaml.h>

#include "calibration/entries.h"
#include "calibration/numbers.h"
#include "draft.h"
#include "status.h"

#define FIELD(name) #name, offsetof(mjcl_fit, name)
static const struct {
  const char* key;
  size_t offset;
  size_t size_bytes;
} texts[] = {{FIELD(reason), sizeof((mjcl_fit*)0)->reason},
             {FIELD(body), sizeof((mjcl_fit*)0)->body},
             {FIELD(mjcf), sizeof((mjcl_fit*)0)->mjcf}};

static const struct {
  const char* key;
  size_t offset;
  size_t rows, columns;
} arrays[] = {{FIELD(pos), 1, 3},
              {FIELD(quat), 1, 4},
              {FIELD(camera_from_body), 3, 4},
              {FIELD(covariance), 6, 6},
              {FIELD(intrinsics_deviation), 1, 8},
              {FIELD(residual_px), 1, 1},
              {FIELD(agreement), 1, 1}};
#undef FIELD

const char* mjcl_verdict_name(mjcl_verdict verdict) {
  static const char* const names[] = {"converged", "empty", "poor", "undetermined", "wrong_lens"};
  return (size_t)verdict < sizeof names / sizeof *names ? names[verdict] : NULL;
}

//----------------------------------------------------------------------------------------- writing

// A node is a number from 1, and 0 where it could not be made.
typedef struct {
  yaml_document_t document;
  bool has_failed;
} writer;

enum { ROOT = 1 };

static int scalar(writer* w, const char* text, yaml_scalar_style_t style) {
  return yaml_document_add_scalar(&w->document, NULL, (yaml_char_t*)text, -1, style);
}

static int word(writer* w, const char* text) { return scalar(w, text, YAML_PLAIN_SCALAR_STYLE); }

// With as many digits as read back to the same value. To YAML 1.1, 1e-05 without a point is text.
static int number(writer* w, double value) {
  char text[32] = ".inf";
  for (int digits = 15;
       digits <= 17 && value != INFINITY && (digits == 15 || strtod(text, NULL) != value);
       digits++) {
    (void)snprintf(text, sizeof text, "%.*g", digits, value);
  }
  if (strchr(text, 'e') && !strchr(text, '.')) {
    (void)snprintf(text, sizeof text, "%.1e", value);
  }
  return word(w, text);
}

static void put(writer* w, int mapping, const char* key, int value) {
  const int key_node = word(w, key);
  w->has_failed |= !mapping || !key_node || !value ||
                   !yaml_document_append_mapping_pair(&w->document, mapping, key_node, value);
}

static int list(writer* w, const double* values, size_t count) {
  const int node = yaml_document_add_sequence(&w->document, NULL, YAML_FLOW_SEQUENCE_STYLE);
  for (size_t i = 0; i < count; i++) {
    const int item = number(w, values[i]);
    w->has_failed |=
        !node || !item || !yaml_document_append_sequence_item(&w->document, node, item);
  }
  return node;
}

static int matrix(writer* w, const double* values, size_t rows, size_t columns) {
  const int node = yaml_document_add_mapping(&w->document, NULL, YAML_BLOCK_MAPPING_STYLE);
  put(w, node, "rows", number(w, (double)rows));
  put(w, node, "cols", number(w, (double)columns));
  put(w, node, "data", list(w, values, rows * columns));
  return node;
}

static void put_intrinsics(writer* w, const mjcl_intrinsics* lens) {
  const double *k = lens->matrix, *d = lens->distortion;
  const double projection[] = {k[0], 0, k[2], 0, 0, k[4], k[5], 0, 0, 0, 1, 0};
  const double identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  const size_t terms = lens->is_fisheye ? 4 : d[5] == 0 && d[6] == 0 && d[7] == 0 ? 5 : 8;
  put(w, ROOT, "image_width", number(w, lens->width_px));
  put(w, ROOT, "image_height", number(w, lens->height_px));
  put(w, ROOT, "camera_name", word(w, "camera"));
  put(w, ROOT, "camera_matrix", matrix(w, k, 3, 3));
  put(w, ROOT, "distortion_model",
      word(w, terms == 4   ? "equidistant"
              : terms == 5 ? "plumb_bob"
                           : "rational_polynomial"));
  put(w, ROOT, "distortion_coefficients", matrix(w, d, 1, terms));
  put(w, ROOT, "rectification_matrix", matrix(w, identity, 3, 3));
  put(w, ROOT, "projection_matrix", matrix(w, projection, 3, 4));
}

static void put_fit(writer* w, const mjcl_fit* fit) {
  put(w, ROOT, MJCL_FORMAT_KEY, number(w, MJCL_FIT_FORMAT));
  put(w, ROOT, "verdict", word(w, mjcl_verdict_name(fit->verdict)));
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    const char* text = (const char*)fit + texts[i].offset;
    put(w, ROOT, texts[i].key, scalar(w, text, YAML_SINGLE_QUOTED_SCALAR_STYLE));
  }
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
    const double* values = (const double*)((const char*)fit + arrays[i].offset);
    put(w, ROOT, arrays[i].key,
        arrays[i].rows > 1      ? matrix(w, values, arrays[i].rows, arrays[i].columns)
        : arrays[i].columns > 1 ? list(w, values, arrays[i].columns)
                                : number(w, *values));
  }
  put_intrinsics(w, &fit->intrinsics);
}

static const char* write_text(FILE* file, const void* text) {
  return fputs(text, file) < 0 ? strerror(errno) : NULL;
}

static mjcl_status write_fit(const mjcl_fit* fit, const char* path, mjcl_error* error) {
  writer w = {0};
  yaml_emitter_t emitter;
  if (!yaml_document_initialize(&w.document, NULL, NULL, NULL, 1, 1)) {
    return MJCL_NO_MEMORY("a YAML document");
  }
  if (yaml_document_add_mapping(&w.document, NULL, YAML_BLOCK_MAPPING_STYLE) == ROOT) {
    const locale_t before = mjcl_plain_numbers_begin();
    put_fit(&w, fit);
    mjcl_plain_numbers_end(before);
  }
  if (w.has_failed || !yaml_document_get_root_node(&w.document) ||
      !yaml_emitter_initialize(&emitter)) {
    yaml_document_delete(&w.document);
    return MJCL_REFUSE("cannot write %s: a name in the fit is not UTF-8, or memory ran out", path);
  }
  unsigned char text[1 << 15];  // several times what the longest fit takes
  size_t size = 0;
  yaml_emitter_set_output_string(&emitter, text, sizeof text - 1, &size);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);
  const bool is_made = yaml_emitter_dump(&emitter, &w.document);  // which deletes the document
  yaml_emitter_delete(&emitter);
  text[size] = '\0';
  return is_made ? mjcl_draft_write(path, write_text, text, error)
                 : MJCL_NO_MEMORY("a YAML document");
}

mjcl_status mjcl_fit_save(const mjcl_fit* fit, const char* path, mjcl_error* error) {
  MJCL_REQUIRE(fit && path, "the fit or the path is NULL");
  MJCL_REQUIRE(mjcl_verdict_name(fit->verdict), "the verdict is %d, which is no mjcl_verdict",
               fit->verdict);
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    MJCL_REQUIRE(memchr((const char*)fit + texts[i].offset, '\0', texts[i].size_bytes),
                 "the fit's %s is longer than %zu bytes", texts[i].key, texts[i].size_bytes - 1);
  }
  return write_fit(fit, path, error);
}

//----------------------------------------------------------------------------------------- reading

static mjcl_status need(const mjcl_entries* entries, const char* key, const mjcl_entry** entry_out,
                        mjcl_error* error) {
  MJCL_TRY(mjcl_entries_find(entries, (const char* const[]){key, NULL}, entry_out, error));
  MJCL_REQUIRE(*entry_out, "%s has no %s; it must be a whole calibration, as mjcl saves it",
               entries->path, key);
  return MJCL_OK;
}

static mjcl_status read_fit(const mjcl_entries* entries, mjcl_fit* fit, mjcl_error* error) {
  const mjcl_entry* entry;
  MJCL_TRY(need(entries, MJCL_FORMAT_KEY, &entry, error));
  MJCL_TRY(mjcl_entries_intrinsics(entries, &fit->intrinsics, error));
  MJCL_TRY(need(entries, "verdict", &entry, error));
  const char* verdict = mjcl_entry_text(entries, entry);
  for (fit->verdict = 0; strcmp(verdict, mjcl_verdict_name(fit->verdict)) != 0; fit->verdict++) {
    MJCL_REQUIRE(mjcl_verdict_name(fit->verdict + 1), "%s, line %zu: \"%s\" is no verdict",
                 entries->path, entry->line, verdict);
  }
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    MJCL_TRY(need(entries, texts[i].key, &entry, error));
    const char* text = mjcl_entry_text(entries, entry);
    MJCL_REQUIRE(strlen(text) < texts[i].size_bytes, "%s, line %zu: %s is longer than %zu bytes",
                 entries->path, entry->line, texts[i].key, texts[i].size_bytes - 1);
    memcpy((char*)fit + texts[i].offset, text, strlen(text) + 1);
  }
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
    MJCL_TRY(need(entries, arrays[i].key, &entry, error));
    MJCL_TRY(mjcl_entry_numbers(entries, entry, arrays[i].rows * arrays[i].columns,
                                (double*)((char*)fit + arrays[i].offset), error));
  }
  fit->converged = fit->verdict == MJCL_FIT_CONVERGED;
  return MJCL_OK;
}

mjcl_status mjcl_fit_load(const char* path, mjcl_fit* fit_out, mjcl_error* error) {
  MJCL_REQUIRE(path && fit_out, "the path or fit_out is NULL");
  *fit_out = (mjcl_fit){.verdict = MJCL_FIT_EMPTY};
  mjcl_entries entries;
  mjcl_status status = mjcl_entries_load(path, &entries, error);
  status = status == MJCL_OK ? read_fit(&entries, fit_out, error) : status;
  mjcl_entries_free(&entries);
  return status;
}
