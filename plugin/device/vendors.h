// Looks at the vendor files, in which the OpenCL loader finds drivers, to say why it found none.
#ifndef MJCL_DEVICE_VENDORS_H_
#define MJCL_DEVICE_VENDORS_H_

#include <mjcl/drivers.h>

// Says why there is no device, and what to do. `has_driver` is whether the loader lists a platform.
void mjcl_explain_no_device(bool has_driver, mjcl_error* error);

#endif  // MJCL_DEVICE_VENDORS_H_
