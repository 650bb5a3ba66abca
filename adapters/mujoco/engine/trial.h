// Tells apart the step with which MuJoCo's compiler tries a new model, which should start no
// device.
//
// The compiler asks for each sensor's size twice, first while the sensor is still blank, and then
// makes an mjData without contacts. Loading a saved model asks once, and never with a blank sensor.
// Anything but the compiler's exact sequence counts as a real step.
#ifndef MJCL_ENGINE_TRIAL_H_
#define MJCL_ENGINE_TRIAL_H_

#include "host.h"

// Whether the compiler has yet to fill in the sensor.
bool mjcl_trial_is_sensor_blank(const mjModel* model, int sensor);

// To be called whenever MuJoCo asks for a sensor's size.
void mjcl_trial_note_size_query(const mjModel* model, int sensor);

// Whether an mjData that is being made is the compiler's.
bool mjcl_trial_is_next(const mjModel* model);

void mjcl_trial_forget(void);

#endif  // MJCL_ENGINE_TRIAL_H_
