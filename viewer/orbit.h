// The free camera, which the mouse moves as in MuJoCo's simulate.
#ifndef MJCL_VIEWER_ORBIT_H_
#define MJCL_VIEWER_ORBIT_H_

#include <mjcl/publish.h>

typedef enum orbit_move { ORBIT_TURN, ORBIT_PAN, ORBIT_SLIDE, ORBIT_ZOOM } orbit_move;

// `right` and `down` are shares of the picture's height. `home` gives the scene's size.
void orbit_drag(mjcl_orbit* orbit, const mjcl_orbit* home, orbit_move move, float right,
                float down);

// Puts an orbit where a camera is, turning about the point of its axis that is nearest `target`.
void orbit_adopt(mjcl_orbit* orbit, const mjcl_calibration* camera, const float target[3]);

// The camera's mount is relative to the position of body 0, which `lookat` is moved by `shift` for.
mjcl_camera orbit_camera(const mjcl_orbit* orbit, const float shift[3], uint32_t width_px,
                         uint32_t height_px);

#endif  // MJCL_VIEWER_ORBIT_H_
