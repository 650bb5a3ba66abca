// Which instances are filled with a field, and which have a noise texture.

#ifndef MJCL_SDF_USES
#define MJCL_SDF_USES (~MJCL_SDF_FORMULAS)
#endif
#define SDF_USES(what) (USES(SDF) && (MJCL_SDF_USES & MJCL_SDF_##what) != 0)
#define USES_FILLINGS (SDF_USES(SOLIDS) || SDF_USES(VOLUMES))

#define SDF_TABLE(w) PART(w, mjcl_sdf_table, SDF)
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define SDF_INPUT(w, type, table) \
  ((global const type*)((global const uchar*)(w)->job + SDF_TABLE(w)->table##_at))
// NOLINTEND(bugprone-macro-parentheses)

INLINE global mjcl_sdf_marks* marks_of(const world* w, uint id) {
  return (global mjcl_sdf_marks*)(w->block + SDF_TABLE(w)->marks_at) + id;
}

INLINE global const mjcl_filling* filling_of(const world* w, uint id) {
  return SDF_INPUT(w, mjcl_filling, fillings) + marks_of(w, id)->filling;
}

INLINE bool is_filled(const world* w, uint id) {
  return USES_FILLINGS && marks_of(w, id)->filling >= 0;
}

INLINE bool is_volume(const world* w, uint id) {
  return SDF_USES(VOLUMES) && is_filled(w, id) && filling_of(w, id)->is_volume;
}

INLINE bool is_marched(const world* w, uint id) {
  return SDF_USES(SOLIDS) && is_filled(w, id) && !is_volume(w, id);
}

INLINE bool has_noise(const world* w, uint id) {
  return SDF_USES(NOISE) && marks_of(w, id)->noise >= 0;
}

INLINE float time_for(const world* w, uint env, global const mjcl_filling* filling) {
  return filling->reads_time && SDF_TABLE(w)->times_at
             ? SDF_INPUT(w, float, times)[w->job->first_env + env]
             : 0.0f;
}

// The index of a geom's filling, or -1.
INLINE int find_filling(const world* w, global const mjcl_geom* geom) {
  if (!USES_FILLINGS || geom->shape != MJCL_SHAPE_BOX) {
    return -1;
  }
  global const mjcl_filling* fillings = SDF_INPUT(w, mjcl_filling, fillings);
  int index = (int)SDF_TABLE(w)->filling_count - 1;
  while (index >= 0 && (fillings[index].object_id != geom->object_id ||
                        fillings[index].object_type != geom->object_type)) {
    index--;
  }
  return index;
}

INLINE bool whole_row_varies(const world* w, mjcl_row_place table) {
  return row_varies(w, table, 0, table.stride * sizeof(float4));
}

// Sets an instance's marks, and returns the flags that they add to it.
static uint mark_instance(const world* w, uint id) {
  global const mjcl_geom* geom = geom_of(w, id);
  global const mjcl_noise_place* noises = SDF_INPUT(w, mjcl_noise_place, noises);
  int noise = (int)SDF_TABLE(w)->noise_count - 1;
  while (noise >= 0 && noises[noise].material_id != geom->material.id) {
    noise--;
  }
  *marks_of(w, id) = (mjcl_sdf_marks){find_filling(w, geom), noise};

  bool varies = noise >= 0 && whole_row_varies(w, noises[noise].rows);
  if (is_filled(w, id)) {
    global const mjcl_filling* filling = filling_of(w, id);
    varies |= whole_row_varies(w, filling->params) ||
              as_int(time_for(w, w->env, filling)) != as_int(time_for(w, 0, filling));
  }
  // A volume's shadow is soft, so it is not among the casters that rays look for.
  return (varies ? MJCL_INSTANCE_VARIES : 0) |
         (is_volume(w, id) ? MJCL_INSTANCE_SEE_THROUGH | MJCL_GEOM_NO_SHADOW : 0);
}
