// The MuJoCo library that the process has loaded. Linking one instead would bring in a second copy
// wherever the names differ, and the plugin would register with that.
#ifndef MJCL_ENGINE_HOST_H_
#define MJCL_ENGINE_HOST_H_

#include <mjcl/mujoco.h>

// Finds it, and refuses any release but the one of the headers. Once this has succeeded, the
// functions of MuJoCo that host.c lists can be called.
mjcl_status mjcl_host_bind(mjcl_error* error);

// Walks a spec's plugin instances, from NULL to NULL. MuJoCo's own functions for that have other
// prototypes in other releases.
mjsElement* mjcl_host_next_instance(mjSpec* spec, mjsElement* previous);

// mju_error. It does not return, so hold no lock.
void mjcl_host_raise(const char* message);

// mju_warning, in whichever release was found, refused or not.
void mjcl_host_warn(const char* message);

#endif  // MJCL_ENGINE_HOST_H_
