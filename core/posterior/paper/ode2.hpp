#pragma once

#include <memory>
#include <vector>

#include "posterior/paper/basis_flow.hpp"
#include "posterior/paper/latent_map.hpp"
#include "posterior/surrogate.hpp"

namespace ifc {

/// IFC-ODE2:  y = gain [h, 1] Phi_m(nu).
struct Ode2Parts {
  LatentMap latent;
  std::vector<double> gamma;
  Knots knots;
  double gain = 1;
  std::vector<float> nu;  ///< (rank + 1, d)
};

std::shared_ptr<const Surrogate> make_ode2(Ode2Parts parts);
std::shared_ptr<const Surrogate> load_ode2(const TensorFileReader& file, SurrogateShape shape);

}  // namespace ifc
