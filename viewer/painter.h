// An easel on a thread of its own, so that the window answers while kernels are being built.
#ifndef MJCL_VIEWER_PAINTER_H_
#define MJCL_VIEWER_PAINTER_H_

#include "view.h"

typedef struct painter painter;

typedef struct painter_order {
  view view;
  bool repaints;  // else it only probes
  probe probe;
} painter_order;

// `wake` is called on the painter's thread whenever there is something to collect. NULL on failure.
painter* painter_start(const mjcl_watch* watch, const char* device, void (*wake)(void));
void painter_stop(painter* p);

// One order at a time: collect each before giving the next.
void painter_give(painter* p, const painter_order* order);
// False while it is still at work.
bool painter_collect(painter* p, finding* finding_out);

// The last one that was collected. It holds until the next painter_collect.
const sheet* painter_sheet(const painter* p);

#endif  // MJCL_VIEWER_PAINTER_H_
