"""The circular dam break of tools/bench/water.c, in ANUGA on one thread.

Writes the processor seconds of the run itself, then the radius and depth of each triangle.
"""
import os
import sys
import time

os.environ["OMP_NUM_THREADS"] = "1"

import anuga
import numpy

domain = anuga.rectangular_cross_domain(256, 256, len1=512.0, len2=512.0)  # 262,144 triangles
domain.set_flow_algorithm("DE0")
domain.set_store(False)
radius = numpy.hypot(*(domain.centroid_coordinates - 256).T)
domain.set_quantity("elevation", 0.0)
domain.set_quantity("friction", 0.0)
domain.set_quantity("stage", numpy.where(radius <= 64, 2.0, 0.5), location="centroids")
wall = anuga.Reflective_boundary(domain)
domain.set_boundary(dict.fromkeys(["left", "right", "top", "bottom"], wall))

for now in domain.evolve(yieldstep=10.0, finaltime=10.0):
    if now == 0:
        began = time.process_time()
seconds = time.process_time() - began

depth = domain.quantities["stage"].centroid_values
numpy.savetxt(sys.argv[1], numpy.c_[radius, depth], "%.6f", ",", header=str(seconds), comments="")
