#include "painter.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "easel.h"

// From an order until `is_done`, the thread has all of this but the shown sheet to itself.
struct painter {
  pthread_t thread;
  sem_t orders;
  atomic_bool is_done;
  atomic_bool must_stop;
  void (*wake)(void);
  painter_order order;
  easel easel;
  sheet sheets[2];
  int shown;
  bool has_painted;
  finding finding;
};

static void* work(void* context) {
  painter* p = context;
  while (!p->must_stop) {
    if (sem_wait(&p->orders) == 0 && !p->must_stop) {
      p->has_painted =
          p->order.repaints && easel_paint(&p->easel, &p->order.view, &p->sheets[!p->shown]);
      p->finding = easel_probe(&p->easel, p->order.probe);
      p->is_done = true;
      p->wake();
    }
  }
  return NULL;
}

painter* painter_start(const mjcl_watch* watch, const char* device, void (*wake)(void)) {
  painter* p = calloc(1, sizeof *p);
  if (!p) {
    return NULL;
  }
  p->easel.studio = (studio){.watch = watch, .device = device};
  p->wake = wake;
  if (sem_init(&p->orders, 0, 0) != 0 || pthread_create(&p->thread, NULL, work, p) != 0) {
    free(p);
    return NULL;
  }
  return p;
}

void painter_stop(painter* p) {
  if (!p) {
    return;
  }
  p->must_stop = true;
  sem_post(&p->orders);
  pthread_join(p->thread, NULL);
  sem_destroy(&p->orders);
  easel_close(&p->easel);
  for (int i = 0; i < 2; i++) {
    free(p->sheets[i].tiles.pixels);
    free(p->sheets[i].observation.pixels);
  }
  free(p);
}

void painter_give(painter* p, const painter_order* order) {
  p->order = *order;
  sem_post(&p->orders);
}

bool painter_collect(painter* p, finding* finding_out) {
  if (!atomic_exchange(&p->is_done, false)) {
    return false;
  }
  p->shown ^= p->has_painted;
  *finding_out = p->finding;
  return true;
}

const sheet* painter_sheet(const painter* p) { return &p->sheets[p->shown]; }
