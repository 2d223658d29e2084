#include "mallownet/fit.hpp"

#include <algorithm>
#include <numeric>

#include "cli/commands/command.hpp"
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
        "is "
        "the best of its family. Other partial orders are fitted by EM and moves on the exact likelihood.",
        {"mallownet sample --tree \"((a,b)0.3,(c,d)0.5)1.2\" -n 500 --seed 1 -o votes.soc",
         "mallownet fit votes.soc --family tree -o model.toml -o model.svg",
         "mallownet fit votes.soc --family gmm --reference a,b,c,d --holdout 0.2"}};
  }

  void declare(Options& options) override {
    options.positional("DATA", path_, "A PrefLib or CSV file").input().required();
    options.choice(
        "--family", family_,
        {{"mallows", Family::mallows}, {"gmm", Family::generalized_mallows}, {"tree", Family::tree}},
        "One theta, one for each item, or a tree with one for each node (default mallows)");
    options.value("-o,--output", "FILE", outputs_, "Write the model file, or a drawing if FILE ends in .svg")
        .list();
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
                   {{"auto", FitMethod::automatic}, {"direct", FitMethod::direct}, {"em", FitMethod::em}},
                   "auto, the default, takes EM only if some row is not a partial ranking");
    options.value("--time-limit", "SECONDS", settings_.time_limit,
                  "Return the best model by then (default 60)");
    options.value("--seed", "S", settings_.seed, "For the search, EM's draws and --holdout (default 1)");
    options.section("Data set");
    declare_dataset_options(options, dataset_options_);
    options.section("Options");
  }

  Status run(const Context& context) override {
    if (settings_.holdout >= 1) throw InputError("--holdout: expected a share below 1, such as 0.2");
    OutputFiles files(context.inputs);
    for (const std::string& path : outputs_) files.require_writable(path);
    const std::optional<Model> structure = fixed_structure();
    settings_.family = family_.value_or(structure ? structure->family() : Family::mallows);
    if (structure) keep(*structure);
    const Dataset data = structure ? read_dataset_for(*structure, path_, dataset_options_)
                                   : read_dataset(path_, dataset_options_);

    note_reading(data);

    const Fit result = fit(data, settings_, context.resources);
    for (const std::string& path : outputs_) {
      if (lower_case(path).ends_with(".svg")) {
        files.write(path, [&](std::ostream& out) { write_tree_svg(out, result.model); });
      } else {
        files.write(path, format_problem(result.model));
      }
    }
    files.commit();
    if (std::ranges::any_of(outputs_, is_standard_output)) leave_standard_output();
    context.json ? print_json(fit_json(result, data)) : print_fit(result, settings_);
    for (const std::string& caveat : caveats(result)) note(caveat);
    return Status::done;
  }

 private:
  std::optional<Model> fixed_structure() const {
    if (reference_.has_value() + tree_.has_value() + structure_path_.has_value() > 1)
      throw InputError("give only one of --reference, --tree and --structure");
    if (structure_path_) return read_problem(*structure_path_).model;
    if (tree_) return parse_tree({*tree_, {"--tree"}}, Thetas::optional);
    if (!reference_) return std::nullopt;
    const Structure order{parse_names(*reference_, "--reference"), {"--reference"}};
    return ProblemKeys{{order, Dispersion{Scale::theta, {0}}}}.to_problem().model;
  }

  // The data will be read over the structure's items, so its order is 0, 1, ...
  void keep(const Model& structure) {
    settings_.reference.resize(structure.size());
    std::iota(settings_.reference.begin(), settings_.reference.end(), 0);
    if (structure.family() != Family::tree) return;
    if (settings_.family != Family::tree)
      throw InputError("a fixed tree needs --family tree; the other families take --reference");
    settings_.shape = structure;
  }

  std::string path_;
  DatasetOptions dataset_options_;
  std::optional<Family> family_;
  std::optional<std::string> reference_, tree_, structure_path_;
  std::vector<std::string> outputs_;
  FitOptions settings_;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<FitCommand>(); }

}  // namespace mallownet::cli
