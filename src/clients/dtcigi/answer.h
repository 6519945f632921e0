/* Heights and sight lines, from the ground as it is now. */
#ifndef DTCIGI_ANSWER_H
#define DTCIGI_ANSWER_H

#include "scene.h"

/* The material of the ground is its soil's number. That of a solid is this plus its dt_material. */
#define FIRST_SOLID_MATERIAL 256

cigi_answer answer_request(const scene *s, const cigi_request *request);

#endif
