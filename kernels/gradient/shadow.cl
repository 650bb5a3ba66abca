// Pulls on the edges of shadows, which move with the light, the caster and the ground.

// Below this cosine the light only grazes the ground, and the edge is that of its own shade.
#define LEAST_INCIDENCE 0.05f

// What stands between the light and each `active` point, which is at t = 1 of *r.
STAGE void find_casters(const world* w, uint light, const ray* r, lanef t_min, lanem active,
                        hit* restrict caster) {
  global const uint* sieve = sieve_of(w, light_frustum(w, light));
  *caster = no_hit(active ? (lanef)0.9999f : (lanef)-1.0f);
  for (uint word = 0; word < w->job->word_count; word++) {
    FOR_BITS(id, word, sieve[sieve_index(w, OPAQUE_ONES, word)]) {
      hit_instance(w, id, r, t_min, caster);
    }
  }
  FOR_DISTINCT(id, mask, caster->instance) {
    if (!is_mesh(instance_of(w, id))) {
      caster->t = mask ? lane_min(middle_of_chord(w, id, r, caster->t, mask), 1.0f) : caster->t;
    }
  }
}

// A point of the edge is where the line from the light past the caster meets the ground. `force`
// is the gradient by that point, in the lanes that are just inside the shadow.
STAGE void push_shadow(const world* w, const sight* look, uint light, const survey* own,
                       const lane3* force, lanem active, const tally* sums) {
  global const mjcl_frustum* aim = frustum_of(w, light_frustum(w, light));
  const lane3 point = ray_point(look->rays.center, own->found.t);
  // A distant light is taken to be as far off as the camera can see.
  const lane3 way = aim->is_parallel ? scale3(read3(aim->axes[2]), look->view->calibration.far_m)
                                     : sub3(point, read3(aim->origin));
  const ray r = {sub3(point, way), way};
  const lanef slope = dot3(own->facing, way);
  active &= slope * slope > LEAST_INCIDENCE * LEAST_INCIDENCE * dot3(way, way);
  hit caster;
  find_casters(w, light, &r, 0.0f, active, &caster);
  active &= caster.instance >= 0;

  const lane3 on_ground = only3(active, scale3(own->facing, dot3(*force, way) / slope));
  const lane3 on_line = only3(active, sub3(*force, on_ground));
  const lanef lever = aim->is_parallel ? (lanef)1.0f : only(active, 1.0f / caster.t);
  const lane3 place = ray_point(r, caster.t), on_caster = scale3(on_line, lever);
  if (aim->is_parallel) {
    tally_light3(sums, light, LIGHT_FORWARD,
                 only3(active, scale3(on_line, (1.0f - caster.t) * look->view->calibration.far_m)));
  } else {
    tally_light3(sums, light, LIGHT_POS, sub3(on_line, on_caster));
  }
  push_surface(w, &own->found, &point, &on_ground, active, sums);
  push_surface(w, &caster, &place, &on_caster, active, sums);
}

// `missing` has a bit for each light that reaches the next pixel on this side and not this one.
// `jump` is the gradient by the edge's moving there.
STAGE void pull_shadows(const world* w, const sight* look, int side, const survey* own,
                        lanei missing, lanef jump, const tally* sums) {
  pull p = {{0.0f, 0.0f}};
  p.along[SIDE_AXIS(side)] = SIDE_SIGN(side) * jump;
  const lane3 force = force_of_pull(look, look->rays.center.dir, own->found.t, p);
  // Where two edges meet, the first has the whole jump.
  FOR_DISTINCT(bit, mask, missing != 0 ? missing & -missing : (lanei)-1) {
    const uint light = popcount(bit - 1);
    if (light < w->job->light_count && light_of(w, light)->casts_shadow) {
      push_shadow(w, look, light, own, &force, mask, sums);
    }
  }
}
