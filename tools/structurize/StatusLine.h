// The line that tells a terminal how far the run is. Elsewhere it shows
// nothing.

#ifndef STRUCTURIZE_TOOL_STATUSLINE_H
#define STRUCTURIZE_TOOL_STATUSLINE_H

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace tool {

/// Counts the jobs of a batch. After two seconds it also shows the stage of the
/// first job that is running.
class StatusLine {
public:
  explicit StatusLine(size_t JobCount);

  void enterStage(size_t Job, const std::string &File, const char *Stage);
  /// The job is about to write, perhaps to the same terminal.
  void leaveStages(size_t Job);
  /// Calls Print with the line out of its way, one thread at a time.
  void finishJob(const std::function<void()> &Print);

  static void erase();

private:
  void show(std::string Text);
  std::string describe() const;

  size_t JobCount;
  bool IsTerminal;
  std::mutex Mutex;
  size_t Finished = 0;
  bool ShowsStages = false;
  /// For each running job.
  std::map<size_t, std::string> Stages;
  std::string Shown;
  std::jthread Timer;
};

} // namespace tool

#endif
