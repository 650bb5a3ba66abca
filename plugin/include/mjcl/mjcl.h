// All of mjcl that knows nothing of MuJoCo. <mjcl/core.h> has the conventions.
#ifndef MJCL_MJCL_H_
#define MJCL_MJCL_H_

#include <mjcl/core.h>
#include <mjcl/gradient.h>
#include <mjcl/lighting.h>
#include <mjcl/memory.h>
#include <mjcl/publish.h>
#include <mjcl/sdf.h>
#include <mjcl/shader.h>
#include <mjcl/transfer.h>
#include <mjcl/watch.h>

#endif  // MJCL_MJCL_H_
