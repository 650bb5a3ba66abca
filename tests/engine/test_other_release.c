// Stands in for a release of MuJoCo that the plugin was not built for. It links no real one.
#include <check.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <mjcl/mujoco_plugin.h>

#include "run_tests.h"

static char warning[1024];

MJCL_API int mj_version(void) { return 99001002; }
MJCL_API const char* mj_versionString(void) { return "99.1.2"; }

MJCL_API void mju_warning(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(warning, sizeof warning, format, arguments);
  va_end(arguments);
}

static void assert_says_how_to_rebuild(const char* message) {
  ck_assert_msg(strstr(message, "runs MuJoCo 99.1.2") && strstr(message, "-DMuJoCo_ROOT=") &&
                    strstr(message, "--no-build-isolation"),
                "the message is \"%s\"", message);
}

START_TEST(loading_warns) { assert_says_how_to_rebuild(warning); }
END_TEST

START_TEST(registering_fails) {
  mjcl_error error;
  ck_assert_int_eq(mjcl_plugin_register(&error), MJCL_ERROR_ARGUMENT);
  assert_says_how_to_rebuild(error.message);
}
END_TEST

int main(void) {
  TCase* tests = tcase_create("refusal");
  tcase_add_test(tests, loading_warns);
  tcase_add_test(tests, registering_fails);
  return run_tests("other release", tests);
}
