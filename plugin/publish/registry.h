// The files in shared memory that this user's runs publish in, by name. A run holds a lock on its
// file, which the system drops when the run is killed.
#ifndef MJCL_PUBLISH_REGISTRY_H_
#define MJCL_PUBLISH_REGISTRY_H_

#include "publish/shared.h"

// A locked file that has no name yet, so that no one finds it half made.
mjcl_status mjcl_registry_create(int* file_out, mjcl_shared_owner* owner_out, mjcl_error* error);
mjcl_status mjcl_registry_enter(int file, const char* name, mjcl_error* error);

// Does nothing if the name has gone to another file meanwhile.
void mjcl_registry_remove(int file, const char* name);

// Only the file of a run that is alive.
mjcl_status mjcl_registry_open(const char* name, int* file_out, mjcl_error* error);

// `file` must not be the run's own descriptor.
bool mjcl_registry_is_alive(int file);

#endif  // MJCL_PUBLISH_REGISTRY_H_
