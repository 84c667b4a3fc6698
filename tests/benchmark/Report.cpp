#include "tests/benchmark/Report.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

namespace benchmark {

double medianMilliseconds(const Work& work, const Work& finish, int batch) {
  const auto sampleFor = [&](double budget, std::size_t fewest) {
    std::vector<double> samples;
    for (double spent = 0; spent < budget || samples.size() < fewest; spent += samples.back() * batch) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < batch; ++call) work();
      finish();
      samples.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
                        batch);
    }
    return samples;
  };
  sampleFor(100, 3);
  std::vector<double> samples = sampleFor(400, 9);
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

Report::Report(std::vector<std::string> filters, std::string peerTable)
    : filters_(std::move(filters)), peerTable_(std::move(peerTable)) {
  std::puts("| Work | ms | Baseline | ms | Ratio | Target |\n|---|---|---|---|---|---|");
}

bool Report::wants(const std::string& row) const {
  const bool isWanted = filters_.empty() || std::ranges::any_of(filters_, [&](const std::string& filter) {
                          return row.find(filter) != std::string::npos;
                        });
  hasWanted_ |= isWanted;
  return isWanted;
}

const char* Report::verdict(bool isMet) {
  hasMiss_ |= !isMet;
  return isMet ? "" : ", MISSED";
}

void Report::add(const std::string& row, double milliseconds) const {
  if (wants(row)) std::printf("| %s | %.3f | | | | |\n", row.c_str(), milliseconds);
}

void Report::add(const std::string& row, double milliseconds, const Baseline& baseline) {
  std::printf("| %s | %.3f | %s | %.3f | ", row.c_str(), milliseconds, baseline.name.c_str(), baseline.milliseconds);
  const double times = milliseconds / baseline.milliseconds;
  if (baseline.leastFaster > 0) {
    std::printf("%.1f × as fast | ≥ %g%s |\n", 1 / times, baseline.leastFaster,
                verdict(1 / times >= baseline.leastFaster));
  } else if (baseline.mostTimes > 0) {
    std::printf("%.3f | ≤ %.2f%s |\n", times, baseline.mostTimes, verdict(times <= baseline.mostTimes));
  } else {
    std::printf("%.3f | |\n", times);
  }
}

void Report::addBesidePeer(const std::string& row, double milliseconds, const std::string& peer, double leastFaster) {
  const std::string start = "| " + row + " | ";
  Baseline quickest{"", INFINITY, 0, leastFaster};
  for (std::size_t place = peerTable_.find(start + peer); place != std::string::npos;
       place = peerTable_.find(start + peer, place + 1)) {
    const std::size_t name = place + start.size();
    const std::size_t end = peerTable_.find(" | ", name);
    if (const double taken = std::stod(peerTable_.substr(end + 3)); taken < quickest.milliseconds)
      quickest = {peerTable_.substr(name, end - name), taken, 0, leastFaster};
  }
  quickest.name.empty() ? add(row, milliseconds) : add(row, milliseconds, quickest);
}

void Report::addWithin(const std::string& row, double milliseconds, double most) {
  std::printf("| %s | %.3f | | | | ≤ %g ms%s |\n", row.c_str(), milliseconds, most, verdict(milliseconds <= most));
}

void Report::addCount(const std::string& row, const std::string& what, double count, double most) {
  std::printf("| %s | | | | %g %s | ≤ %g%s |\n", row.c_str(), count, what.c_str(), most, verdict(count <= most));
}

}  // namespace benchmark
