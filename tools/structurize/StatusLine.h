// The line that shows how far the run has got. It appears only if standard
// error is a terminal.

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

  void enterStage(size_t JobIndex, const std::string &File, const char *Stage);
  /// Takes the job's stage off the line, because the job is about to write,
  /// perhaps to the same terminal.
  void leaveStages(size_t JobIndex);
  /// Counts a job as finished, and calls Print while the line is erased. Only
  /// one thread at a time is in Print.
  void finishJob(const std::function<void()> &Print);

  static void erase();

private:
  void show(std::string Text);
  std::string currentText() const;

  size_t JobCount;
  bool IsTerminal;
  std::mutex Mutex;
  size_t FinishedCount = 0;
  bool ShowsStages = false;
  /// The file and the stage of each running job, by the job's index.
  std::map<size_t, std::string> Stages;
  std::string ShownText;
  std::jthread Timer;
};

} // namespace tool

#endif
