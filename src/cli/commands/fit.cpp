#include "mallownet/fit.hpp"

#include <algorithm>
#include <ostream>

#include "cli/commands/command.hpp"
#include "cli/options/approximation.hpp"
#include "cli/options/dataset_options.hpp"
#include "cli/reports/console.hpp"
#include "cli/reports/reports.hpp"
#include "mallownet/drawings.hpp"
#include "mallownet/error.hpp"
#include "mallownet/names.hpp"
#include "mallownet/output_files.hpp"
#include "mallownet/problem_file.hpp"
#include "mallownet/problem_keys.hpp"
#include "support/text.hpp"

namespace mallownet::cli {
namespace {

class FitCommand : public Command {
 public:
  Description describe() const override {
    return {
        "fit",
        "Fit a model to a data set by maximum likelihood",
        "Complete rankings, top-k lists, ties and ratings are fitted directly, and the result says when it "
        "is the best of its family. Other partial orders are fitted by a search that ends on the true "
        "likelihood. The report starts with the items by expected rank.",
        {"mallownet sample --tree \"((a,b)0.3,(c,d)0.5)1.2\" -n 500 --seed 1 -o votes.soc",
         "mallownet fit votes.soc --family tree -o model.toml -o model.svg",
         "mallownet fit votes.soc --family gmm --reference a,b,c,d --holdout 0.2",
         "mallownet fit votes.soc --family all --bootstrap 200 -o ranks.csv",
         "mallownet fit votes.soc --clusters 1-3 -o clusters.svg -o memberships.csv"}};
  }

  void declare(Options& options) override {
    options.positional("DATA", path_, "A PrefLib or CSV file").input().required();
    options
        .value("--family", "NAME", family_,
               "One theta (the default), one for each item, a tree with one for each node, or all three in a "
               "table")
        .choices = {"mallows", "gmm", "tree", "all"};
    options
        .value("-o,--output", "FILE", outputs_,
               "Write the model file, or a drawing if FILE ends in .svg. A .csv holds the consensus, or "
               "under --clusters each voter's memberships")
        .list();
    options.value("--clusters", "K", clusters_, "Fit a mixture. Of a range, such as 1-8, the best by BIC");
    options.value("--noise", "E", noise_,
                  "Each comparison is wrong with this probability, or with a fitted one under `fit`");
    options.value("--bootstrap", "N", settings_.bootstrap,
                  "Refit to N resamples of the voters, for a 95% interval of each item's rank");
    options.value("--holdout", "SHARE", settings_.holdout,
                  "Set this share of the voters aside, and score them");
    options.section("Fixed structure");
    options.value("--reference", "A,B,...", reference_,
                  "Keep this reference order. A tree's shape is still fitted");
    options.value("--tree", "NEWICK", tree_,
                  "Keep this tree's shape. Labels and branch lengths are not used: \"((a,b),c)\"");
    options.value("--structure", "FILE", structure_path_, "Keep the reference order or tree of a model file")
        .input();
    options.section("Search");
    options.choice("--method", settings_.method,
                   {{"auto", FitMethod::automatic},
                    {"direct", FitMethod::direct},
                    {"search", FitMethod::search},
                    {"em", FitMethod::search}},
                   "auto, the default, searches only if some row is not a partial ranking. em means search");
    options.value("--time-limit", "SECONDS", settings_.time_limit,
                  "Return the best model by then (default 60)");
    options.value("--seed", "S", settings_.seed, "For all that is random (default 1)");
    options.flag("--approximate", is_approximate_,
                 "Estimate the likelihood, with its standard error, where rows are beyond exact reach");
    options.value("--effort", "SECONDS", effort_,
                  "The most processor time for one row's estimate (default 2)");
    options.section("Data set");
    declare_dataset_options(options, dataset_options_);
    options.section("Options");
  }

  Status run(const Context& context) override {
    if (settings_.holdout >= 1) throw InputError("--holdout: expected a share below 1, such as 0.2");
    if (settings_.bootstrap > 0 && settings_.bootstrap < 39)
      note("--bootstrap: a 95% interval takes at least 39 resamples, so these cover less");
    take_noise();
    const int most = take_clusters();
    OutputFiles files(context.inputs);
    for (const std::string& path : outputs_) files.require_writable(path);
    const std::optional<Model> structure = fixed_structure();
    settings_.family = family(structure);
    if (is_approximate_) settings_.approximate = {settings_.seed, effort_};
    if (structure) settings_.keep(*structure);
    const Dataset data = structure ? read_dataset_for(*structure, path_, dataset_options_)
                                   : read_dataset(path_, dataset_options_);

    note_reading(data);

    const auto work = [&]() -> Contest {
      if (family_ == "all") return compare_families(data, settings_, context.resources);
      if (most > settings_.clusters)
        return compare_clusters(data, settings_.clusters, most, settings_, context.resources);
      return {{{fit(data, settings_, context.resources)}}};
    };
    const Contest contest = is_approximate_ ? work() : Approximation::exactly(work);
    const Fit& result = contest.entries[contest.best].fit;
    for (const std::string& path : outputs_)
      files.write(path, [&](std::ostream& out) {
        if (lower_case(path).ends_with(".svg")) return write_contest_svg(out, contest);
        if (!lower_case(path).ends_with(".csv")) {
          out << format_problem(result.model);
        } else if (clusters_) {
          const ScoreOptions how = scoring_for(settings_, data.rows.size());
          write_memberships_csv(out, data, memberships(result.model, data, how, context.resources));
        } else {
          write_consensus_csv(out, result);
        }
      });
    files.commit();
    if (std::ranges::any_of(outputs_, is_standard_output)) leave_standard_output();
    report(contest, data, context.json);
    return Status::done;
  }

 private:
  void take_noise() {
    if (!noise_) return;
    settings_.fits_noise = noise_ == "fit";
    const std::optional<double> value = settings_.fits_noise ? 0 : to_number(trimmed(*noise_));
    if (!value) throw InputError("--noise: expected a number or `fit`, found " + excerpt(*noise_));
    settings_.noise = checked_noise({*value, {"--noise"}});
    dataset_options_.reports = settings_.fits_noise || settings_.noise > 0;
  }

  // Returns the end of the range.
  int take_clusters() {
    if (!clusters_) return 1;
    std::string_view rest = *clusters_;
    const auto fewest = to_integer(trimmed(take_until(rest, '-')));
    const auto most = clusters_->find('-') == std::string::npos ? fewest : to_integer(trimmed(rest));
    if (!fewest || !most || *fewest < 1 || *most < *fewest || *most > 1e9)
      throw InputError("--clusters: expected a number from 1, or a range such as 1-8, found " +
                       excerpt(*clusters_));
    if (*most > *fewest && family_ == "all")
      throw InputError("give --family all or a range of --clusters, not both");
    settings_.clusters = static_cast<int>(*fewest);
    return static_cast<int>(*most);
  }

  Family family(const std::optional<Model>& structure) const {
    if (!family_) return structure ? structure->family() : Family::mallows;
    return family_ == "tree"  ? Family::tree
           : family_ == "gmm" ? Family::generalized_mallows
                              : Family::mallows;
  }

  void report(const Contest& contest, const Dataset& data, bool as_json) const {
    const Fit& best = contest.entries[contest.best].fit;
    if (as_json) {
      Json json = fit_json(best, settings_, data, clusters_.has_value());
      if (contest.entries.size() > 1) json["comparison"] = contest_json(contest);
      print_json(json);
    } else {
      print_fit(best, settings_);
      if (contest.entries.size() > 1) print_contest(contest);
    }
    for (const std::string& caveat : caveats(best)) note(caveat);
  }

  std::optional<Model> fixed_structure() const {
    if (reference_.has_value() + tree_.has_value() + structure_path_.has_value() > 1)
      throw InputError("give only one of --reference, --tree and --structure");
    if (structure_path_) return read_problem(*structure_path_).model.with_noise(0);
    if (tree_) return parse_tree({*tree_, {"--tree"}}, Thetas::optional);
    if (!reference_) return std::nullopt;
    const Structure order{parse_names(*reference_, "--reference"), {"--reference"}};
    return ProblemKeys{{order, Dispersion{Scale::theta, {0}}}}.to_problem().model;
  }

  std::string path_;
  DatasetOptions dataset_options_;
  bool is_approximate_ = false;
  double effort_ = EstimateOptions().effort;
  std::optional<std::string> family_, clusters_, noise_, reference_, tree_, structure_path_;
  std::vector<std::string> outputs_;
  FitOptions settings_;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<FitCommand>(); }

}  // namespace mallownet::cli
