"""The Standard Model plus a contact interaction of two gluons and two Higgs bosons.

With no particles.py, this folder is laid over MadGraph's `sm`. A whole UFO model works too.
"""

import coupling_orders
import couplings
import function_library
import lorentz
import object_library as ufo
import parameters
import particles
import vertices

coupling_orders.NP = ufo.CouplingOrder(name="NP", expansion_order=99, hierarchy=2)
ufo.Vertex(
    name="V_gghh",
    particles=[particles.g, particles.g, particles.H, particles.H],
    color=["Identity(1,2)"],
    lorentz=[ufo.Lorentz("VVSSG", [3, 3, 1, 1], "P(1,2)*P(2,1) - P(-1,1)*P(-1,2)*Metric(1,2)")],
    couplings={(0, 0): ufo.Coupling("GC_gghh", "complex(0,1)*2e-7", {"NP": 1})},
)

gauge = [0]
all_particles, all_vertices, all_couplings = ufo.all_particles, ufo.all_vertices, ufo.all_couplings
all_lorentz, all_parameters, all_orders = ufo.all_lorentz, ufo.all_parameters, ufo.all_orders
all_functions = ufo.all_functions
