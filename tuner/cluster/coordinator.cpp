#include "tuner/cluster/coordinator.h"

#include <algorithm>
#include <csignal>

#include "tuner/core/interrupt.h"

namespace gemmtune {
namespace {

/// The host has few tasks, and must wait for all its machine's other posts before each batch.
constexpr std::size_t kHostBatch = 32;

/// A signal to any rank stops the whole run in good order.
void share_signal(const Note& note) {
  if (note.topic == Topic::interrupted) std::raise(note.signal);
}

/// Within one rank, its own executor keeps such posts apart.
bool are_rivals(const Post& first, const Post& second) {
  return first.rank != second.rank && (runs_on_host_cores(first.device) || runs_on_host_cores(second.device) ||
                                       share_hardware(first.device, second.device));
}

}  // namespace

std::vector<Survey> survey_ranks(Link& link, const Idle& idle, const std::vector<std::string>& backends) {
  for (int rank = 0; rank < link.size(); ++rank)
    link.send(rank, Channel::to_agent, {.topic = Topic::survey, .backends = backends});
  std::vector<Survey> surveys(link.size());
  const Instant start = now();
  for (int missing = link.size(); missing > 0;) {
    if (interrupted() != 0) throw EnvironmentError("interrupted");
    auto note = link.receive(Channel::to_coordinator);
    if (!note) {
      idle(next_look(start));
    } else if (note->survey) {
      surveys.at(note->sender) = std::move(*note->survey);
      --missing;
    } else {
      share_signal(*note);
    }
  }
  return surveys;
}

void dismiss_ranks(Link& link) {
  for (int rank = 1; rank < link.size(); ++rank) link.send(rank, Channel::to_agent, {.topic = Topic::stop});
}

Coordinator::Coordinator(Link& link, const Fleet& fleet, std::optional<std::size_t> batch, Idle idle, Seconds patience)
    : link_(link), idle_(std::move(idle)), patience_(patience), peers_(link.size()) {
  std::map<std::string, std::vector<Desk*>> machines;
  for (const Team& team : fleet.teams) {
    Crew& crew = crews_[device_id(team.device)];
    for (const Post& post : team.posts) {
      Desk& desk = desks_.emplace_back(
          Desk{&post, &crew, batch.value_or(post.device.type == DeviceType::host ? kHostBatch : post.depth)});
      if (crew.first == nullptr) crew.first = &desk;
      crew.depth += desk.batch + desk.batch / 2;
      note_hunger(desk);
      for (Desk* other : machines[post.device.host]) {
        if (!are_rivals(post, *other->post)) continue;
        desk.rivals.push_back(other);
        other->rivals.push_back(&desk);
      }
      machines[post.device.host].push_back(&desk);
    }
  }
}

std::size_t Coordinator::depth(const Device& device) const { return crews_.at(device_id(device)).depth; }

void Coordinator::note_hunger(Desk& desk) {
  if (desk.sent + desk.held.size() <= desk.batch / 2 && !std::exchange(desk.hungry, true))
    desk.crew->hungry.push_back(&desk);
}

void Coordinator::hold(Desk& desk, Task task) {
  if (desk.held.empty()) line_.push_back(&desk);
  desk.held.push_back(std::move(task));
}

void Coordinator::submit(Task task) {
  Crew& crew = crews_.at(device_id(task.device));
  task.ticket = ++tickets_;
  task.action == Action::sample ? hold(*crew.first, std::move(task)) : crew.queue.push_back(std::move(task));
}

void Coordinator::deal() {
  for (auto& [id, crew] : crews_) {
    while (!crew.queue.empty() && !crew.hungry.empty()) {
      // A sweep's last tasks are spread over all who wait.
      const std::size_t even_share = (crew.queue.size() + crew.hungry.size() - 1) / crew.hungry.size();
      Desk& desk = *crew.hungry.front();
      crew.hungry.pop_front();
      desk.hungry = false;
      for (std::size_t count = std::min(desk.batch, even_share); count > 0; --count) {
        hold(desk, std::move(crew.queue.front()));
        crew.queue.pop_front();
      }
    }
  }
  // A desk that waits keeps later rivals out, so that it is not starved.
  std::set<const Desk*> ahead;
  for (auto place = line_.begin(); place != line_.end();) {
    Desk& desk = **place;
    if (std::ranges::any_of(desk.rivals, [&](const Desk* rival) { return rival->sent > 0 || ahead.contains(rival); })) {
      ahead.insert(*place++);
    } else {
      send_held(desk);
      place = line_.erase(place);
    }
  }
}

void Coordinator::send_held(Desk& desk) {
  Note note{.topic = Topic::tasks};
  for (Task& task : std::exchange(desk.held, {})) {
    const Variant& variant = *task.candidate.variant;
    if (peers_[desk.post->rank].variants.insert(variant.hash).second) note.variants.push_back(variant);
    Task& local = note.tasks.emplace_back(task);
    local.device = desk.post->device;
    local.candidate.variant = std::make_shared<const Variant>(Variant{.hash = variant.hash});
    sent_[local.ticket] = {&desk, std::move(task)};
    ++desk.sent;
  }
  link_.send(desk.post->rank, Channel::to_agent, note);
  active_at_ = now();
}

std::optional<Outcome> Coordinator::take(Note note) {
  peers_.at(note.sender).heard_at = now();
  share_signal(note);
  const auto entry = sent_.extract(note.ticket);
  if (!entry || !note.measurement) return std::nullopt;
  auto& [desk, task] = entry.mapped();
  --desk->sent;
  note_hunger(*desk);
  active_at_ = now();
  const Device& device = desk->post->device;
  note.measurement->measured_on = device.instance.empty() ? device.host : device.host + '/' + device.instance;
  return Outcome{std::move(task), std::move(*note.measurement)};
}

void Coordinator::check_silence() {
  for (const Desk& desk : desks_) {
    const Post& post = *desk.post;
    if (desk.sent == 0 || post.rank == 0 || since(peers_[post.rank].heard_at) <= patience_) continue;
    throw EnvironmentError("rank {} on {} has been silent for {}; run the same command again to resume", post.rank,
                           post.device.host, describe(patience_));
  }
}

std::optional<Outcome> Coordinator::wait(Instant until) {
  deal();
  while (true) {
    while (auto note = link_.receive(Channel::to_coordinator)) {
      if (auto outcome = take(std::move(*note))) return outcome;
    }
    if (sent_.empty() || now() >= until || interrupted() != 0) return std::nullopt;
    check_silence();
    idle_(std::min(until, next_look(active_at_)));
  }
}

void Coordinator::recall(Topic topic) {
  for (auto& entry : crews_) entry.second.queue.clear();
  for (Desk* desk : std::exchange(line_, {})) desk->held.clear();
  for (Desk& desk : desks_) {
    if (desk.sent > 0) link_.send(desk.post->rank, Channel::to_agent, {.topic = topic});
    note_hunger(desk);
  }
}

void Coordinator::withdraw() { recall(Topic::withdraw); }

void Coordinator::cancel() {
  recall(Topic::cancel);
  sent_.clear();
  for (Desk& desk : desks_) {
    desk.sent = 0;
    note_hunger(desk);
  }
}

}  // namespace gemmtune
