// The twins of bench/irregular.

#include "grids.cuh"
#include "hashes.cuh"
#include "numbers.cuh"
#include "records.cuh"
#include "sparse.cuh"
#include "tracer.cuh"
#include "unseen.cuh"

namespace irregular {

void rows() {
  sparse_rows();
  record_rows();
  tracer_rows();
  hash_rows();
  number_rows();
  grid_rows();
  unseen_rows();
}

}  // namespace irregular
