#include "model.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report.h"

// MuJoCo ends some messages with a newline.
static int trimmed_length(const char* message) {
  size_t length = strlen(message);
  while (length > 0 && isspace((unsigned char)message[length - 1])) {
    length--;
  }
  return (int)length;
}

// MuJoCo cannot go on after an error. Other threads may be stepping, so no exit handlers run.
static void on_mujoco_error(const char* message) {
  report_error("MuJoCo: %.*s", trimmed_length(message), message);
  _Exit(EXIT_FAILURE);
}

static atomic_ullong warning_count;

// An unstable model warns in every environment, again and again.
static void on_mujoco_warning(const char* message) {
  enum { MOST_SHOWN = 5 };
  const unsigned long long earlier = atomic_fetch_add(&warning_count, 1);
  if (earlier < MOST_SHOWN) {
    report_warning("MuJoCo: %.*s", trimmed_length(message), message);
  } else if (earlier == MOST_SHOWN) {
    report_warning("MuJoCo has more warnings, which are not shown");
  }
}

// Plugins are bound to one release, so they are looked for beside the library that is running.
static void load_plugins(void) {
  Dl_info library;
  const char* slash = dladdr(mj_versionString(), &library) ? strrchr(library.dli_fname, '/') : NULL;
  if (!slash) {
    report_warning("cannot tell where MuJoCo's library is, so its plugins are not loaded");
    return;
  }
  // Where a wheel keeps them, and where a release archive does.
  const char* const folders[] = {"plugin", "../bin/mujoco_plugin"};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)(slash - library.dli_fname), library.dli_fname,
             folders[i]);
    if (access(path, R_OK) == 0) {
      mj_loadAllPluginLibraries(path, NULL);
      return;
    }
  }
}

static bool check_readable(const char* path) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
    return report_error("cannot read %s: %s", path, strerror(errno));
  }
  return S_ISREG(status.st_mode) ||
         report_error("%s is not a file; MODEL must be an .xml, .urdf or .mjb file", path);
}

static mjModel* load_binary(const char* path) {
  mjModel* model = mj_loadModel(path, NULL);
  if (!model) {
    report_error(
        "cannot load %s: an .mjb file must be whole, and saved by this program's MuJoCo (%s)", path,
        mj_versionString());
  }
  return model;
}

static mjModel* load_xml(const char* path) {
  char message[2048] = "";
  mjModel* model = mj_loadXML(path, NULL, message, sizeof message);
  if (!model) {
    report_error("cannot load %s: %.*s", path, trimmed_length(message), message);
  } else if (*message && atomic_load(&warning_count) == 0) {
    // Newer releases have sent it to the handler already.
    on_mujoco_warning(message);
  }
  return model;
}

mjModel* model_load(const char* path) {
  mjcl_error error;
  if (mjcl_mujoco_check_build(&error) != MJCL_OK) {
    report_error("%s", error.message);
    return NULL;
  }
  if (!check_readable(path)) {
    return NULL;
  }
  // Without these MuJoCo prints to stdout and leaves a MUJOCO_LOG.TXT.
  mju_user_error = on_mujoco_error;
  mju_user_warning = on_mujoco_warning;
  load_plugins();
  if (mjcl_plugin_register(&error) != MJCL_OK) {
    report_error("%s", error.message);
    return NULL;
  }

  const char* extension = strrchr(path, '.');
  return extension && strcasecmp(extension, ".mjb") == 0 ? load_binary(path) : load_xml(path);
}

// A number is an id, unless a camera has it as its name.
mjcl_mujoco_camera model_choose_camera(const mjModel* model, const char* text) {
  if (!text) {
    return (mjcl_mujoco_camera){.id = model->ncam > 0 ? 0 : -1};
  }
  char* rest;
  const long id = strtol(text, &rest, 10);
  if (*rest || id < INT32_MIN || id > INT32_MAX || mj_name2id(model, mjOBJ_CAMERA, text) >= 0) {
    return (mjcl_mujoco_camera){.name = text};
  }
  return (mjcl_mujoco_camera){.id = (int32_t)id};
}

void model_report_warnings(mjcl_mujoco* renderer) {
  for (const char* warning; (warning = mjcl_mujoco_next_warning(renderer));) {
    report_warning("%s", warning);
  }
}
