#pragma once

#include <cstdint>

#include "mallownet/manifest.hpp"

// What ties a network file to the manifest beside it.
namespace mallownet {

/// One factor's part of a network's digest, which is their sum. It depends on no file format, and on no order
/// of the factors. docs/manifest.md defines it, and stored manifests rely on that.
std::uint64_t digest_of(std::span<const int> scope, std::span<const double> table);

/// Like load_network, but it accepts any manifest that lists the network's variables, whatever its digest.
LoadedNetwork load_on_trust(const std::filesystem::path& path, const std::filesystem::path& evidence_file,
                            const Resources& resources, const std::optional<NamedStates>& named = {});

/// Why the manifest cannot be this network's. Empty if nothing shows that.
std::string mismatch(const Network& network, const Manifest& manifest, const Resources& resources);

}  // namespace mallownet
