// Turns depth pictures back into points, along the rays that drew them.

// Over packet columns x packet rows x pictures.
kernel void unproject(global const mjcl_calibration* cameras, global const ulong* first_pixels,
                      global const float* depth, global float* points) {
  global const mjcl_calibration* camera = cameras + get_global_id(2);
  const int x = get_global_id(0) * PACKET_SIDE, y = get_global_id(1) * PACKET_SIDE;
  const int width = camera->width_px, height = camera->height_px;
  if (x >= width || y >= height) {
    return;
  }
  const placement at = {first_pixels[get_global_id(2)] + (size_t)y * width + x, width,
                        LESSER(width - x, PACKET_SIDE), LESSER(height - y, PACKET_SIDE)};
  lane_array read = {(lanei)0};
  for (int row = 0; row < at.rows; row++) {
    for (int column = 0; column < at.columns; column++) {
      read.each[row * PACKET_SIDE + column] = as_int(depth[at.first_pixel + row * width + column]);
    }
  }
  const lanef depth_m = as_lanef(read.all);

  const beam own = pixel_beam(camera, true, (float)x + LANE_COLUMN, (float)y + LANE_ROW);
  const lane3 seen = ray_point(own.center, depth_m / own.center.dir.z);
  global const float* rows = camera->camera_from_world;
  const lane3 moved = sub3(seen, make3(rows[3], rows[7], rows[11]));
  const lane3 point = step3(step3(scale3(read3(rows), moved.x), read3(rows + 4), moved.y),
                            read3(rows + 8), moved.z);
  store_triples(points, at, pick3(own.exists & (depth_m < camera->far_m), point, grey3(NAN)));
}
