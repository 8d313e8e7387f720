package io.pollux.scheduler.internal;

import io.pollux.scheduler.Phase;
import io.pollux.scheduler.RequestStats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts how the requests of one server or pool have ended. Every method is for any thread. */
public final class RequestCounters {
  public static final String HANDLER = "handler";
  public static final String BAD_REQUEST = "bad-request";
  public static final String RECEIVE_TIMEOUT = "receive-timeout";
  public static final String EVICTED = "evicted";
  public static final String REFUSED = "refused";
  public static final String CANCELLED = "cancelled";

  private final LongAdder replies = new LongAdder();
  private final LongAdder openedStreams = new LongAdder();
  private final LongAdder closedStreams = new LongAdder();

  /** It has every reason from the start, so that a monitor sees the first failure as a rise. */
  private final Map<String, Long> failures = new TreeMap<>();

  private RequestCounters(List<String> reasons) {
    for (String reason : reasons) {
      failures.put(reason, 0L);
    }
  }

  /** {@code more} are the reasons that only its protocol has. */
  public static RequestCounters ofServer(String... more) {
    List<String> reasons =
        new ArrayList<>(List.of(HANDLER, BAD_REQUEST, RECEIVE_TIMEOUT, EVICTED, REFUSED));
    reasons.addAll(List.of(more));
    return new RequestCounters(reasons);
  }

  public static RequestCounters ofPool() {
    List<String> reasons = new ArrayList<>(List.of(CANCELLED));
    for (Phase phase : Phase.values()) {
      reasons.add(reason(phase, false));
      reasons.add(reason(phase, true));
    }
    return new RequestCounters(reasons);
  }

  public static String reason(Phase phase, boolean timeout) {
    String name = phase.name().toLowerCase(Locale.ROOT);
    return timeout ? name.concat("-timeout") : name;
  }

  public void countReply() {
    replies.increment();
  }

  public void countStreamOpened() {
    openedStreams.increment();
  }

  public void countStreamClosed() {
    closedStreams.increment();
  }

  public synchronized void countFailure(String reason) {
    failures.merge(reason, 1L, Long::sum);
  }

  public synchronized RequestStats snapshot(
      String name, int connections, int inFlight, int waiting) {
    long closed = closedStreams.sum(); // first, or it could pass the other
    long opened = openedStreams.sum();
    return new CountedStats(
        name,
        connections,
        inFlight,
        waiting,
        replies.sum(),
        opened,
        (int) (opened - closed),
        Collections.unmodifiableMap(new TreeMap<>(failures)));
  }
}
