// Reads a view's environments from the run, and makes their pictures.
#ifndef MJCL_VIEWER_EASEL_H_
#define MJCL_VIEWER_EASEL_H_

#include "palette.h"
#include "studio.h"

typedef struct easel {
  studio studio;
  view view;  // that was painted last
  mjcl_snapshot snapshots[MOST_TILES];
  raw_picture raws[MOST_TILES];
  char* drawn;  // the raw pictures that the run does not have
} easel;

void easel_close(easel* e);

// False if the view and its environments are as they were, and *sheet_out is then untouched.
bool easel_paint(easel* e, const view* v, sheet* sheet_out);

// In what was painted last.
finding easel_probe(easel* e, probe at);

#endif  // MJCL_VIEWER_EASEL_H_
