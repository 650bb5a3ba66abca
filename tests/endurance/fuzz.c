// For libFuzzer: feeds the parser that the variable PARSER names. Any answer will do but a crash, a
// leak or a hang.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mjcl/calibrate.h>
#include <mjcl/transfer.h>

#include "hash.h"
#include "joints.h"
#include "options.h"

enum { MOST_WORDS = 32, BAKE_HEADER_BYTES = 80 };

static int file;
static char path[32];
static mjcl_error error;

static void require(bool condition) {
  if (!condition) {
    fprintf(stderr, "%s\n", error.message);
    abort();
  }
}

static void put(const void* bytes, size_t size) {
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size);
}

static void camera(const uint8_t* bytes, size_t size) {
  put(bytes, size);
  (void)mjcl_intrinsics_load(path, &(mjcl_intrinsics){0}, &error);
  (void)mjcl_fit_load(path, &(mjcl_fit){0}, &error);
}

static void joints(const uint8_t* bytes, size_t size) {
  static mjModel* model;
  if (!model) {
    mjSpec* spec = mj_parseXMLString(
        "<mujoco><worldbody><body><joint name='a' range='-90 90'/><geom size='1'/>"
        "<joint name='b' type='slide'/></body><body><joint name='c' type='ball'/><geom size='1'/>"
        "</body></worldbody></mujoco>",
        NULL, NULL, 0);
    model = mj_compile(spec, NULL);
    mj_deleteSpec(spec);
  }
  put(bytes, size);
  cli_joints table;
  (void)joints_read(path, model, (double)(size % 2), &table);
  joints_free(&table);
}

// A word to a line.
static void options(const uint8_t* bytes, size_t size) {
  cli_syntax syntax = {.takes_model = true};
  for (int i = 0; i < OPTION_COUNT; i++) {
    syntax.options[i].accepted = i != (size % 2 ? OPTION_RESULT : OPTION_OUTPUT);
  }
  char *text = strndup((const char*)bytes, size), *rest = text;
  char* words[MOST_WORDS + 1] = {"command"};
  int count = 1;
  while (rest && count < MOST_WORDS) {
    words[count++] = strsep(&rest, "\n");
  }
  optind = 0;  // which makes getopt start afresh
  (void)options_parse(&syntax, count, words, &(cli_options){0});
  free(text);
}

// The input flips bits of a good file, whose checksum is then mended: no fuzzer would guess one.
static void transfer(const uint8_t* bytes, size_t size) {
  static mjcl_renderer* renderer;
  static uint8_t good[1 << 16], changed[sizeof good];
  static size_t good_size;
  const mjcl_object box = {0, 0};
  if (!renderer) {
    const mjcl_scene scene = {.body_count = 1,
                              .geom_count = 1,
                              .geoms = &(mjcl_geom){.shape = MJCL_SHAPE_BOX, .size = {1, 1, 1}},
                              .camera_count = 1,
                              .cameras = &(mjcl_camera){.width_px = 4, .height_px = 4}};
    const mjcl_environment light = {
        .kind = MJCL_ENVIRONMENT_COEFFICIENTS, .values = (float[12]){1}, .bands = 2};
    const mjcl_transfer_desc bake = {.directions = 64, .grid_side = 4};
    require(!mjcl_renderer_create(NULL, &renderer, &error) &&
            !mjcl_renderer_set_scene(renderer, &scene, &error) &&
            !mjcl_lighting_enable(renderer, true, &error) &&
            !mjcl_lighting_set_environment(renderer, &light, &error) &&
            !mjcl_transfer_bake(renderer, box, &bake, &error) &&
            !mjcl_transfer_save(renderer, box, "good.prt", &error));
    FILE* saved = fopen("good.prt", "rb");
    require(saved);
    good_size = fread(good, 1, sizeof good, saved);
    fclose(saved);
  }
  const size_t end = good_size - sizeof(uint64_t);
  for (size_t i = 0; i < end; i++) {
    changed[i] = good[i] ^ (i < size ? bytes[i] : 0);
  }
  const uint64_t checksum = mjcl_hash_bytes(mjcl_hash_bytes(0, changed, BAKE_HEADER_BYTES),
                                            changed + BAKE_HEADER_BYTES, end - BAKE_HEADER_BYTES);
  memcpy(changed + end, &checksum, sizeof checksum);
  put(changed, good_size);
  require(mjcl_transfer_load(renderer, box, path, &error) == MJCL_OK || size > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  if (!file) {
    file = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  }
  const char* name = getenv("PARSER");
#define TRY(parser)                         \
  if (name && strcmp(name, #parser) == 0) { \
    parser(bytes, size);                    \
    return 0;                               \
  }
  TRY(camera)
  TRY(joints)
  TRY(options)
  TRY(transfer)
  abort();
}
