#include "canvas.h"

#include <math.h>
#include <stdio.h>

#define QUARTER_TURN 1.5707963267948966

void canvas_free(canvas* c) {
  cairo_destroy(c->pen);
  cairo_surface_destroy(c->surface);
}

bool canvas_resize(canvas* c, int width_px, int height_px, int scale) {
  canvas_free(c);
  c->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width_px, height_px);
  c->pen = cairo_create(c->surface);
  cairo_scale(c->pen, scale, scale);
  // Text that is tuned to one screen's subpixels would have fringes in screenshots.
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_set_font_options(c->pen, options);
  cairo_font_options_destroy(options);
  c->scale = scale;
  c->width = width_px / scale;
  c->height = height_px / scale;
  return cairo_status(c->pen) == CAIRO_STATUS_SUCCESS;
}

void canvas_clear(canvas* c) {
  c->button_count = 0;
  c->words[0] = '\0';
  canvas_ink(c, INK_BACKGROUND, 1);
  cairo_paint(c->pen);
}

void canvas_ink(canvas* c, uint32_t ink, double alpha) {
  cairo_set_source_rgba(c->pen, (ink >> 16 & 255) / 255.0, (ink >> 8 & 255) / 255.0,
                        (ink & 255) / 255.0, alpha);
}

void canvas_fill(canvas* c, box b, double radius, uint32_t ink, double alpha) {
  if (radius == 0) {
    cairo_rectangle(c->pen, b.x, b.y, b.width, b.height);
  }
  for (int corner = 0; radius > 0 && corner < 4; corner++) {
    cairo_arc(c->pen, corner == 0 || corner == 3 ? b.x + b.width - radius : b.x + radius,
              corner < 2 ? b.y + b.height - radius : b.y + radius, radius, corner * QUARTER_TURN,
              (corner + 1) * QUARTER_TURN);
  }
  canvas_ink(c, ink, alpha);
  cairo_fill(c->pen);
}

void canvas_outline(canvas* c, box b, uint32_t ink) {
  cairo_rectangle(c->pen, b.x - 1, b.y - 1, b.width + 2, b.height + 2);
  cairo_set_line_width(c->pen, 2);
  canvas_ink(c, ink, 1);
  cairo_stroke(c->pen);
}

void canvas_picture(canvas* c, const pictures* p, uint32_t index, box b, bool is_smooth) {
  const int width_px = (int)p->width_px, height_px = (int)p->height_px;
  cairo_surface_t* source = cairo_image_surface_create_for_data(
      (unsigned char*)(p->pixels + (size_t)index * p->width_px * p->height_px), CAIRO_FORMAT_RGB24,
      width_px, height_px, 4 * width_px);
  cairo_save(c->pen);
  cairo_rectangle(c->pen, b.x, b.y, b.width, b.height);
  cairo_translate(c->pen, b.x, b.y);
  cairo_scale(c->pen, (double)b.width / width_px, (double)b.height / height_px);
  cairo_set_source_surface(c->pen, source, 0, 0);
  cairo_pattern_set_extend(cairo_get_source(c->pen), CAIRO_EXTEND_PAD);
  cairo_pattern_set_filter(cairo_get_source(c->pen), is_smooth || b.width * c->scale < width_px
                                                         ? CAIRO_FILTER_BILINEAR
                                                         : CAIRO_FILTER_NEAREST);
  cairo_set_operator(c->pen, CAIRO_OPERATOR_SOURCE);
  cairo_fill(c->pen);
  cairo_restore(c->pen);
  cairo_surface_destroy(source);
}

static void set_style(canvas* c, text_style style) {
  cairo_select_font_face(c->pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                         style == TEXT_BOLD ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(c->pen, style == TEXT_SMALL ? 10 : 13);
}

typedef struct {
  char text[sizeof(mjcl_error)];
} line;

// A name may have been cut inside a character, and cairo draws nothing more after bad UTF-8.
static line drawable(canvas* c, const char* text) {
  line safe;
  (void)snprintf(safe.text, sizeof safe.text, "%s", text);
  cairo_glyph_t* glyphs = NULL;
  int count = 0;
  const bool is_valid =
      cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(c->pen), 0, 0, safe.text, -1, &glyphs,
                                       &count, NULL, NULL, NULL) == CAIRO_STATUS_SUCCESS;
  cairo_glyph_free(glyphs);
  for (unsigned char* letter = (unsigned char*)safe.text; *letter; letter++) {
    *letter = *letter < ' ' ? ' ' : *letter > '~' && !is_valid ? '?' : *letter;
  }
  return safe;
}

static int width_of(canvas* c, const line* safe) {
  cairo_text_extents_t extents;
  cairo_text_extents(c->pen, safe->text, &extents);
  return (int)ceil(extents.x_advance);
}

int canvas_text_width(canvas* c, text_style style, const char* text) {
  set_style(c, style);
  const line safe = drawable(c, text);
  return width_of(c, &safe);
}

int canvas_text(canvas* c, int x, int y, text_style style, uint32_t ink, const char* text) {
  set_style(c, style);
  const line safe = drawable(c, text);
  canvas_ink(c, ink, 1);
  cairo_move_to(c->pen, x, y + (style == TEXT_SMALL ? 4 : 5));
  cairo_show_text(c->pen, safe.text);
  cairo_new_path(c->pen);
  const size_t used = strlen(c->words), length = strlen(safe.text);
  if (style != TEXT_SMALL && used + length + 1 < sizeof c->words) {
    memcpy(c->words + used, safe.text, length);
    memcpy(c->words + used + length, "\n", 2);
  }
  return width_of(c, &safe);
}

int canvas_button_width(canvas* c, const char* label) {
  const int width = canvas_text_width(c, TEXT_PLAIN, label) + 18;
  return width > BUTTON_HEIGHT ? width : BUTTON_HEIGHT;
}

void canvas_button(canvas* c, box b, const char* label, bool is_on, int action) {
  const bool is_hovered = box_holds(b, c->pointer_x, c->pointer_y);
  canvas_fill(c, b, 5, is_on ? INK_ACCENT : is_hovered ? INK_HOVER : INK_BUTTON, 1);
  canvas_text(c, b.x + (b.width - canvas_text_width(c, TEXT_PLAIN, label)) / 2, b.y + b.height / 2,
              TEXT_PLAIN, INK_TEXT, label);
  if (c->button_count < MOST_BUTTONS) {
    c->buttons[c->button_count++] = (button){b, action};
  }
}

int canvas_hovered_action(const canvas* c) {
  for (const button* b = c->buttons; b < c->buttons + c->button_count; b++) {
    if (box_holds(b->box, c->pointer_x, c->pointer_y)) {
      return b->action;
    }
  }
  return 0;
}
