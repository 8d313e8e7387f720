package io.pollux.bench;

import java.time.Duration;

/** One table of the report. */
record Scenario(String name, String description, Measurement measurement) {
  interface Measurement {
    void print(int rounds, Duration turn) throws Exception;
  }
}
