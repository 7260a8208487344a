#include "tuner/cluster/agent.h"

#include <thread>

#include "tuner/core/interrupt.h"

namespace gemmtune {

void Agent::report(const Note& note) {
  link_.send(0, Channel::to_coordinator, note);
  reported_at_ = now();
}

void Agent::take(Note& note) {
  for (const Variant& variant : note.variants) variants_[variant.hash] = std::make_shared<const Variant>(variant);
  for (Task& task : note.tasks) {
    task.candidate.variant = variants_.at(task.candidate.variant->hash);

    executor_.submit(std::move(task));
  }
}

void Agent::obey(Note note) {
  active_at_ = now();
  if (note.topic == Topic::survey) {
    Survey survey = surveyor_(note.backends);
    survey.depths.clear();
    for (const Device& device : survey.devices) survey.depths.push_back(executor_.depth(device));
    report({.topic = Topic::findings, .survey = std::move(survey)});
  }
  if (note.topic == Topic::tasks && !halted_) take(note);
  if (note.topic == Topic::withdraw) executor_.withdraw();
  if (note.topic == Topic::cancel || note.topic == Topic::stop) executor_.cancel();
  stopped_ = stopped_ || note.topic == Topic::stop;
}

void Agent::step(Instant until) {
  while (auto note = link_.receive(Channel::to_agent)) obey(std::move(*note));
  if (interrupted() != 0 && !std::exchange(halted_, true)) {
    executor_.cancel();
    report({.topic = Topic::interrupted, .signal = interrupted()});
  }
  if (since(reported_at_) > kHeartbeat) report({.topic = Topic::alive});
  if (auto outcome = executor_.wait(until)) {
    active_at_ = now();
    report({.topic = Topic::result, .ticket = outcome->task.ticket, .measurement = std::move(outcome->measurement)});
  } else {
    std::this_thread::sleep_for(until - now());
  }
}

void Agent::serve() {
  while (!stopped_) step(next_look(active_at_));
}

}  // namespace gemmtune
