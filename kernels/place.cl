// The kernel that puts every geom, camera and light of every environment into the world.

// Over (geoms, then cameras, then lights) x environments.
kernel void place(WORLD_PARAMETERS, global mjcl_calibration* calibration) {
  if (get_global_id(1) >= JOB->env_count) {
    return;
  }
  const world w = WORLD(get_global_id(1));
  const uint id = get_global_id(0);
  const uint camera = id - instance_count(&w);
  const uint light = camera - JOB->camera_count;
  if (id < instance_count(&w)) {
    place_geom(&w, id);
  } else if (camera < JOB->camera_count) {
    place_camera(&w, camera);
    if (calibration) {
      calibration[w.env * JOB->camera_count + camera] = view_of(&w, camera)->calibration;
    }
  } else if (light < JOB->light_count) {
    place_light(&w, light);
  }
}
