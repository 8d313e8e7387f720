package io.pollux.scheduler;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts how the requests of one service or target have ended. Every method is for any thread. */
final class Tally {
  static final String HANDLER = "handler";
  static final String BAD_REQUEST = "bad-request";
  static final String RECEIVE_TIMEOUT = "receive-timeout";
  static final String EVICTED = "evicted";
  static final String REFUSED = "refused";
  static final String CANCELLED = "cancelled";

  private final LongAdder replies = new LongAdder();

  /** It has every reason from the start, so that a monitor sees the first failure as a rise. */
  private final Map<String, Long> failures = new TreeMap<>();

  private Tally(List<String> reasons) {
    for (String reason : reasons) {
      failures.put(reason, 0L);
    }
  }

  static Tally ofService() {
    return new Tally(List.of(HANDLER, BAD_REQUEST, RECEIVE_TIMEOUT, EVICTED, REFUSED));
  }

  static Tally ofTarget() {
    List<String> reasons = new ArrayList<>(List.of(CANCELLED));
    for (Phase phase : Phase.values()) {
      reasons.add(reason(phase, false));
      reasons.add(reason(phase, true));
    }
    return new Tally(reasons);
  }

  static String reason(Phase phase, boolean timeout) {
    String name = phase.name().toLowerCase(Locale.ROOT);
    return timeout ? name.concat("-timeout") : name;
  }

  void countReply() {
    replies.increment();
  }

  synchronized void countFailure(String reason) {
    failures.merge(reason, 1L, Long::sum);
  }

  long replies() {
    return replies.sum();
  }

  synchronized Map<String, Long> failures() {
    return Collections.unmodifiableMap(new TreeMap<>(failures));
  }
}
