/* What the sites' processes hold, by /proc, and what their folders do. */
#ifndef SOAK_GROWTH_H
#define SOAK_GROWTH_H

/* Measures the sites at rest, with no client of ours logged on. */
void growth_begin(void);

/* Of all the sites' processes together. */
double growth_megabytes(void);

/* Measures them at rest again. Memory and the disk have grown only with the ground, and
 * descriptors, threads and IPC objects not at all. */
void growth_check(void);

#endif
