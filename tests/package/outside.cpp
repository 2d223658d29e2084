#include <cmath>
#include <iostream>
#include <mallownet/export.hpp>
#include <mallownet/inference.hpp>
#include <mallownet/problem_file.hpp>

int main() {
  const auto problem = mallownet::parse_problem("items = 5 \n phi = 0.5 \n evidence = '1>4, 3>2'");
  mallownet::export_problem(problem, {"example.bifxml"});
  std::cout << std::exp(mallownet::log_probability(problem.model, problem.evidence)) << '\n';
}
