// The list of keys.
#include "viewer.h"

enum { LINE = 22, PADDING = 24, KEY_WIDTH = 150, COLUMN_WIDTH = 420, ROWS = 14 };

// A heading has no meaning beside it.
static const char* const entries[2 * ROWS][2] = {
    {"Everywhere (H closes this)"},
    {"← →  Home End", "page, or environment"},
    {"M", "rgb, depth, segmentation, normal"},
    {"[ ]", "camera"},
    {"P", "screenshot"},
    {"V", "start or stop recording"},
    {"U", "full speed, or spare the run"},
    {"O", "numbers and inset, on or off"},
    {"Q", "close the viewer"},
    {""},
    {"Mosaic"},
    {"click  Enter", "open an environment"},
    {"+ −", "larger or smaller tiles"},
    {"wheel", "page"},

    {"One environment"},
    {"left drag", "orbit"},
    {"right drag", "pan; with Shift, along the ground"},
    {"wheel  middle drag", "zoom"},
    {"F", "reset the free camera"},
    {"T", "follow the robot"},
    {"S", "shadows"},
    {"0 to 5", "geom groups"},
    {"Esc", "back to the mosaic"},
    {""},
    {"mjcl view MODEL"},
    {"Space", "pause"},
    {".", "one step"},
    {"Backspace", "reset"},
};

void help_draw(viewer* v) {
  enum { WIDTH = 2 * COLUMN_WIDTH + 2 * PADDING, HEIGHT = ROWS * LINE + 2 * PADDING };
  canvas* c = &v->canvas;
  const box area = viewer_area(v);
  canvas_fill(c, area, 0, 0, 0.5);
  double scale = (double)area.width / WIDTH < 1 ? (double)area.width / WIDTH : 1;
  scale = (double)area.height / HEIGHT < scale ? (double)area.height / HEIGHT : scale;
  cairo_save(c->pen);
  cairo_translate(c->pen, (int)(area.width - scale * WIDTH) >> 1,
                  area.y + ((int)(area.height - scale * HEIGHT) >> 1));
  cairo_scale(c->pen, scale, scale);
  canvas_fill(c, (box){0, 0, WIDTH, HEIGHT}, 10, INK_BAR, 1);
  for (int i = 0; i < 2 * ROWS; i++) {
    const int x = PADDING + i / ROWS * COLUMN_WIDTH, y = PADDING + i % ROWS * LINE + LINE / 2;
    const char* meaning = entries[i][1];
    canvas_text(c, x, y, meaning ? TEXT_PLAIN : TEXT_BOLD, meaning ? INK_WARNING : INK_TEXT,
                entries[i][0]);
    if (meaning) {
      canvas_text(c, x + KEY_WIDTH, y, TEXT_PLAIN, INK_FAINT, meaning);
    }
  }
  cairo_restore(c->pen);
}
