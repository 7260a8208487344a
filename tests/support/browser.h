#pragma once

#include <sys/types.h>
#include <nlohmann/json.hpp>
#include "tests/support/folder.h"
#include "tuner/workers/descriptor.h"

namespace gemmtune {

/// A page in headless Chromium, driven through the DevTools protocol on a pipe.
class Browser {
 public:
  /// Returns once the page has loaded.
  explicit Browser(const std::string& file);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// These return once the page has loaded.
  void open(const std::string& file);
  void reload();
  void resize(int width);

  nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());

  /// The value of a JavaScript expression. Throws if it does.
  nlohmann::json evaluate(const std::string& expression);

  /// A property of each element that the selector finds.
  std::vector<std::string> each(const std::string& selector, const std::string& property = "textContent");

  /// Picks an option of the select with this id.
  void choose(const std::string& id, const std::string& value);

  /// Replaces the text of a field.
  void type(const std::string& selector, const std::string& text);

  /// Moves the focus to the element, and presses Enter.
  void press_enter_on(const std::string& selector);

  std::vector<std::string> complaints;  ///< Exceptions, console messages and dialogs.
  std::vector<std::string> requests;    ///< The addresses that were asked for, but for data: and blob: ones.
  Folder downloads;

 private:
  void load(const std::string& method, const nlohmann::json& parameters);

  /// Reads one message, and notes it if it is an event.
  nlohmann::json receive();

  Folder profile_;
  Descriptor socket_;
  pid_t pid_ = 0;
  int calls_ = 0;
  bool loaded_ = false;
  std::string session_;
  std::string unread_;
};

}  // namespace gemmtune
