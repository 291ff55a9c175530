// The options that are worth trying on a matrix.
#pragma once

#include <petscmat.h>

#include <string>
#include <vector>

struct Candidate {
  bool is_slant;
  std::string matrix_type;
  std::string options; // of the solver, and the matrix's block size if stock needs it
};

// `A` must be of type MATAIJ. Those that usually win come first. Each may take `limit` seconds.
PetscErrorCode ListCandidates(Mat A, PetscReal limit, std::vector<Candidate> *candidates, bool *on_gpu);
