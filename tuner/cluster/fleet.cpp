#include "tuner/cluster/fleet.h"

#include <algorithm>
#include <map>

namespace gemmtune {
namespace {

void check_selectors(const std::vector<Survey>& by_rank, const std::set<std::string>& selectors) {
  for (const std::string& selector : selectors) {
    std::set<std::string> names;
    bool found = selector.empty();
    for (const Survey& survey : by_rank) {
      for (const Device& device : survey.devices) {
        names.insert(device.name);
        found = found || matches(device, selector);
      }
    }
    if (!found)
      throw EnvironmentError("no device matches '{}'; the ranks have: {}", selector,
                             join({names.begin(), names.end()}, ", "));
  }
}

/// The OpenCL devices of a rank that the selectors name.
std::vector<Post> choices_of(int rank, const Survey& survey, const std::set<std::string>& selectors,
                             bool machine_has_card) {
  std::vector<Post> choices;
  for (std::size_t i = 0; i + 1 < survey.devices.size(); ++i) {
    const Device& device = survey.devices[i];
    const auto names = [&](const std::string& selector) {
      return selector.empty() ? machine_has_card != runs_on_host_cores(device) : matches(device, selector);
    };
    if (std::ranges::any_of(selectors, names)) choices.push_back({rank, device, survey.depths[i]});
  }
  return choices;
}

/// 0 for hardware that nobody has, 1 for another device on hardware that is in use, and 2 for a device that is taken.
int crowding(const Post& choice, const std::vector<Post>& taken) {
  int most = 0;
  for (const Post& post : taken) {
    if (share_hardware(post.device, choice.device))
      most = std::max(most, device_id(post.device) == device_id(choice.device) ? 2 : 1);
  }
  return most;
}

/// Each rank sees the machine through its own environment, so a device's index means nothing to another rank.
std::vector<Post> deal(const std::vector<Survey>& by_rank, const std::vector<int>& ranks,
                       const std::set<std::string>& selectors) {
  const bool has_card = std::ranges::any_of(
      ranks, [&](int rank) { return !std::ranges::all_of(by_rank[rank].devices, runs_on_host_cores); });
  std::vector<Post> taken;
  for (bool again = true; again;) {
    again = false;
    for (const int rank : ranks) {
      const std::vector<Post> choices = choices_of(rank, by_rank[rank], selectors, has_card);
      const auto best = std::ranges::min_element(choices, {}, [&](const Post& one) { return crowding(one, taken); });
      if (best == choices.end() || crowding(*best, taken) == 2) continue;
      taken.push_back(*best);
      again = selectors.contains("all");
    }
  }
  return taken;
}

/// A processor's times are weighed against its own host's, so both carry its name.
Device pooled(Device device, const Device& host) {
  device.host = fmt::format("{}{}node", kPooledPrefix, runs_on_host_cores(device) ? host.vendor + " " : "");
  device.instance = fmt::format("{} units", device.compute_units);
  device.bus_address.clear();
  return device;
}

std::vector<Team> teams_of(const std::vector<Post>& posts, const std::vector<Survey>& by_rank) {
  // By model, and then by what else changes a time.
  std::map<std::string, std::map<std::string, Team>> models;
  for (const Post& post : posts) {
    const Survey& survey = by_rank[post.rank];
    Team fresh{pooled(post.device, survey.devices.back()), survey.libraries};
    std::erase_if(fresh.libraries, [&](const Variant& library) { return !belongs_to(library.kind, post.device); });
    std::string software = post.device.driver;
    for (const Variant& library : fresh.libraries) software += ' ' + library.hash;
    Team& team = models[device_id(fresh.device)].try_emplace(software, fresh).first->second;
    team.device.global_memory = std::min(team.device.global_memory, post.device.global_memory);
    team.device.max_allocation = std::min(team.device.max_allocation, post.device.max_allocation);
    team.posts.push_back(post);
  }
  std::vector<Team> teams;
  for (auto& model : models) {
    int setups = 0;
    for (auto& [software, team] : model.second) {
      if (++setups > 1) team.device.instance += fmt::format(", setup {}", setups);
      teams.push_back(std::move(team));
    }
  }
  std::stable_partition(teams.begin(), teams.end(),
                        [](const Team& team) { return team.device.type != DeviceType::host; });
  return teams;
}

bool is_for(const Selection& selection, const Team& team) {
  return team.device.type == DeviceType::host ||
         std::ranges::any_of(selection.devices, [&](const std::string& selector) {
           return selector.empty() ||
                  std::ranges::any_of(team.posts, [&](const Post& post) { return matches(post.device, selector); });
         });
}

}  // namespace

Fleet form_fleet(const std::vector<Survey>& by_rank, const std::set<std::string>& selectors) {
  check_selectors(by_rank, selectors);
  std::map<std::string, std::vector<int>> machines;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) machines[by_rank[rank].devices.back().host].push_back(rank);
  Fleet fleet;
  std::vector<Post> posts;
  for (const auto& [name, ranks] : machines) {
    const std::vector<Post> dealt = deal(by_rank, ranks, selectors);
    const Survey& first = by_rank[ranks.front()];
    posts.insert(posts.end(), dealt.begin(), dealt.end());
    posts.push_back({ranks.front(), first.devices.back(), first.depths.back()});
    if (selectors == std::set<std::string>{"host"}) continue;
    if (dealt.empty()) {
      fleet.remarks.push_back(fmt::format("{} has no usable OpenCL device, so only its host back ends run. {}", name,
                                          first.trouble.empty() ? "`gemmtune doctor` there says why." : first.trouble));
    } else if (dealt.size() < ranks.size()) {
      fleet.remarks.push_back(fmt::format("{} has a device for only {} of its {} ranks; the others wait.", name,
                                          dealt.size(), ranks.size()));
    }
  }
  fleet.teams = teams_of(posts, by_rank);
  return fleet;
}

std::set<std::string> selectors_of(const std::vector<Request>& requests) {
  std::set<std::string> selectors;
  for (const Request& request : requests) {
    for (const auto& selection : request.selections) {
      for (const std::string& selector : selection->devices) selectors.insert(lower_case(selector));
    }
  }
  return selectors;
}

Assignments assign(const std::vector<Request>& requests, const Fleet& fleet, const Catalog& kernels) {
  // A row may name a library that only some teams have.
  Catalog anywhere = kernels;
  for (const Team& team : fleet.teams) {
    for (const Variant& library : team.libraries) anywhere.add(library);
  }
  Assignments assignments(requests);
  for (const Team& team : fleet.teams) {
    Catalog catalog = anywhere;
    for (const Variant& library : team.libraries) catalog.add(library);
    const auto lacks = [&](const Variant& variant) {
      return variant.kind != VariantKind::kernel &&
             std::ranges::count(team.libraries, variant.hash, &Variant::hash) == 0;
    };
    const auto devices_for = [&](const Selection& selection) {
      return std::vector(is_for(selection, team) ? 1 : 0, team.device);
    };
    assignments.offer(std::move(catalog), devices_for, lacks);
  }
  return assignments;
}

}  // namespace gemmtune
