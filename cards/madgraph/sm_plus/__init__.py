"""The Standard Model plus a Z' and the heavy Higgs bosons of one 2HDM cascade.

This folder has no particles.py, so decayflow lays it over a copy of MadGraph's `sm`, which is where
the imports come from. The new couplings are arbitrary: a process states its own cross section.
"""

import coupling_orders
import couplings
import function_library
import lorentz
import object_library as ufo
import parameters
import particles as sm
import vertices

coupling_orders.NP = ufo.CouplingOrder(name="NP", expansion_order=99, hierarchy=2)


def external(name, value, block, code):
    return ufo.Parameter(name, "external", "real", value, name, lhablock=block, lhacode=[code])


def boson(name, antiname, code, spin, charge, symbol, mass, width):
    return ufo.Particle(
        pdg_code=code,
        name=name,
        antiname=antiname,
        spin=2 * spin + 1,
        color=1,
        mass=external(f"M{symbol}", mass, "MASS", code),
        width=external(f"W{symbol}", width, "DECAY", code),
        texname=name,
        antitexname=antiname,
        charge=charge,
    )


def vertex(name, legs, colour, *terms):
    """Each term is a Lorentz structure and the value of its coupling."""
    ufo.Vertex(
        name=f"V_{name}",
        particles=legs,
        color=[colour],
        lorentz=[structure for structure, _ in terms],
        couplings={
            (0, index): ufo.Coupling(f"GC_{name}_{index}", value, {"NP": 1})
            for index, (_, value) in enumerate(terms)
        },
    )


z_prime = boson("Zp", "Zp", 32, spin=1, charge=0, symbol="ZP", mass=1000.0, width=30.0)
heavy = boson("h2", "h2", 35, spin=0, charge=0, symbol="H2", mass=425.0, width=1.2)
plus = boson("H+", "H-", 37, spin=0, charge=1, symbol="HC", mass=325.0, width=1.1)
minus = plus.anti()

# A heavy-quark loop shrunk to a point.
field_strengths = ufo.Lorentz("VVSG", [3, 3, 1], "P(1,2)*P(2,1) - P(-1,1)*P(-1,2)*Metric(1,2)")
vertex("ggh2", [sm.g, sm.g, heavy], "Identity(1,2)", (field_strengths, "-complex(0,1)*5e-5"))

for name, neutral in (("h2", heavy), ("h", sm.H)):
    vertex(f"{name}hp", [sm.W__minus__, plus, neutral], "1", (lorentz.VSS1, "complex(0,1)*0.1"))
    vertex(f"{name}hm", [sm.W__plus__, minus, neutral], "1", (lorentz.VSS1, "-complex(0,1)*0.1"))

# A sequential Z': it couples to quarks as the Z does, so its top quarks are polarised.
for name, isospin, charge in [(q, 1 / 2, 2 / 3) for q in "uct"] + [
    (q, -1 / 2, -1 / 3) for q in "dsb"
]:
    vertex(
        f"zp{name}",
        [getattr(sm, f"{name}__tilde__"), getattr(sm, name), z_prime],
        "Identity(1,2)",
        (lorentz.FFV1, f"-complex(0,1)*ee*sw/cw*({charge})"),
        (lorentz.FFV2, f"complex(0,1)*ee/(sw*cw)*({isospin})"),
    )

gauge = [0]
all_particles = ufo.all_particles
all_vertices = ufo.all_vertices
all_couplings = ufo.all_couplings
all_lorentz = ufo.all_lorentz
all_parameters = parameters.all_parameters
all_orders = ufo.all_orders
all_functions = function_library.all_functions
