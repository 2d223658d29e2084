#pragma once

#include "estimate/runs.hpp"

// When an estimate is trusted.
//
// The runs' scatter measures only what they have seen. Evidence that fights the model hard gives the
// posterior separate peaks, one for each way to lose the fight. Every run can then settle on the same peak,
// and agree on a wrong answer. No check on the runs can detect that, so such evidence is refused outright.
//
// The test compares P(evidence) with 1 / N, the probability of guessing the answers to the same questions at
// random. Evidence from the model itself is e^t times less likely than that with a probability below e^-t.
// Evidence from a model with a third of the theta falls short of ln(1 / N), on average, by less than the
// divergence between the two models. Evidence is implausible if it falls short by more than t and the named
// items' share of that divergence together. Evidence that leaves room for only one peak is exempt.
//
// The test uses the estimate, but a lucky sampler cannot pass it. By Markov's inequality an unbiased estimate
// is seldom much too high, and a missed peak only makes the evidence seem less likely.
namespace mallownet {

/// `runs` estimate the probability of `evidence`, with its reports' noise.
Doubt doubt_about(const Runs& runs, const Model& model, const PartialOrder& evidence);

}  // namespace mallownet
