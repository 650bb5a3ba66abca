// The window's picture, on which cairo draws text, panels, buttons and the environments' pictures.
#ifndef MJCL_VIEWER_CANVAS_H_
#define MJCL_VIEWER_CANVAS_H_

#include <cairo.h>

#include "grid.h"
#include "view.h"

// 0xRRGGBB
enum {
  INK_BACKGROUND = 0x0e1013,
  INK_BAR = 0x191c22,
  INK_BUTTON = 0x272b34,
  INK_HOVER = 0x383e4a,
  INK_ACCENT = 0x3574d4,
  INK_TEXT = 0xe8eaee,
  INK_FAINT = 0x9aa2b1,
  INK_GOOD = 0x4cc38a,
  INK_WARNING = 0xf0b449,
  INK_BAD = 0xf2635f,
};

enum { MOST_BUTTONS = 40, BUTTON_HEIGHT = 26 };

typedef enum text_style { TEXT_PLAIN, TEXT_BOLD, TEXT_SMALL } text_style;

typedef struct button {
  box box;
  int action;
} button;

// All lengths are in points, each of which is `scale` pixels.
typedef struct canvas {
  cairo_surface_t* surface;
  cairo_t* pen;
  int scale;
  int width, height;
  double pointer_x, pointer_y;
  button buttons[MOST_BUTTONS];
  int button_count;
  char words[4096];  // all that it says but the tiles' numbers, a line for each text
} canvas;

// False if there is no memory.
bool canvas_resize(canvas* c, int width_px, int height_px, int scale);
void canvas_free(canvas* c);
void canvas_clear(canvas* c);

void canvas_ink(canvas* c, uint32_t ink, double alpha);
void canvas_fill(canvas* c, box b, double radius, uint32_t ink, double alpha);
void canvas_outline(canvas* c, box b, uint32_t ink);
void canvas_picture(canvas* c, const pictures* p, uint32_t index, box b, bool is_smooth);

// Both return the width. `y` is the middle of the line.
int canvas_text_width(canvas* c, text_style style, const char* text);
int canvas_text(canvas* c, int x, int y, text_style style, uint32_t ink, const char* text);

int canvas_button_width(canvas* c, const char* label);
void canvas_button(canvas* c, box b, const char* label, bool is_on, int action);
// Of the button under the pointer, or 0.
int canvas_hovered_action(const canvas* c);

#endif  // MJCL_VIEWER_CANVAS_H_
