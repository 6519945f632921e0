/* Heights and sight lines, from the ground as it is now. */
#ifndef DTCIGI_ANSWER_H
#define DTCIGI_ANSWER_H

#include "scene.h"

cigi_answer answer_request(const scene *s, const cigi_request *request);

#endif
