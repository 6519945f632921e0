/* The vehicles of ten simulators. Convoys drive in slowly widening rings, so that they rut old
 * ground and new. A few dig, and each vehicle retires after a while for one with a new id. */
#ifndef SOAK_CONVOYS_H
#define SOAK_CONVOYS_H

#define VEHICLES 1000

/* Sends the PDUs that are due by this time of the run. */
void convoys_drive(double now_s);

/* Takes them all out of the exercise. */
void convoys_dismiss(void);

#endif
