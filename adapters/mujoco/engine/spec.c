// Adds the hook to a model that does not declare the plugin.
#include "plugin.h"
#include "status.h"

static bool has_instance(mjSpec* spec) {
  for (mjsElement* element = mjcl_host_next_instance(spec, NULL); element;
       element = mjcl_host_next_instance(spec, element)) {
    const char* name = mjs_getString(mjs_asPlugin(element)->plugin_name);
    if (name && strcmp(name, MJCL_PLUGIN_NAME) == 0) {
      return true;
    }
  }
  return false;
}

mjcl_status mjcl_plugin_add_hook(mjSpec* spec, mjcl_error* error) {
  MJCL_REQUIRE(spec, "spec is NULL; it must be an mjSpec");
  MJCL_TRY(mjcl_plugin_register(error));
  if (has_instance(spec)) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(mjs_activatePlugin(spec, MJCL_PLUGIN_NAME) == 0,
               "MuJoCo could not activate " MJCL_PLUGIN_NAME " in the spec");
  mjsPlugin* instance = mjs_addPlugin(spec);
  mjs_setString(instance->plugin_name, MJCL_PLUGIN_NAME);
  mjs_setString(instance->name, "mjcl");  // an instance without a name is not saved to XML
  instance->active = 1;
  return MJCL_OK;
}
