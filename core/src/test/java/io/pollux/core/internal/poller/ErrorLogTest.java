package io.pollux.core.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ErrorLogTest implements ErrorLog.Sink {
  private static final String MORE = " more left out of the log, the last being: ";

  private final List<String> lines = new ArrayList<>();
  private final Queue<Runnable> periods = new ArrayDeque<>();
  private final ErrorLog log = new ErrorLog(this);
  private boolean exiting;

  @Override
  public void write(String text, Throwable cause) {
    lines.add(text);
  }

  @Override
  public void beginPeriod(Runnable end) {
    periods.add(end);
  }

  @Override
  public boolean isExiting() {
    return exiting;
  }

  /** Returns what a driver throws, thirty frames below the application's call at {@code line}. */
  private static Throwable thrownAt(int line, String message) {
    Throwable thrown = new IOException(message);
    thrown.setStackTrace(
        IntStream.rangeClosed(0, 30)
            .mapToObj(
                i -> new StackTraceElement(i < 30 ? "Driver" : "App", "run", "", i < 30 ? i : line))
            .toArray(StackTraceElement[]::new));
    return thrown;
  }

  @Test
  void repeatsAreCountedAtThePeriodsEndThoughNothingFollows() {
    for (int port = 1; port <= 10; port++) {
      log.accept("again", thrownAt(1, "from port " + port));
    }
    periods.remove().run();
    assertThat(periods).isEmpty();
    log.accept("again", thrownAt(1, "from port 11"));
    assertThat(lines)
        .containsExactly("again", 9 + MORE + "again: java.io.IOException: from port 10", "again");
  }

  @Test
  void anotherCallerMessageOrCauseIsAnotherError() {
    for (int round = 0; round < 2; round++) {
      for (Throwable thrown :
          List.of(thrownAt(1, "no table"), thrownAt(2, "no table"), thrownAt(1, "deadlock"))) {
        log.accept("failed", thrown);
        Throwable wrapped = new CompletionException("wrapped", thrown);
        wrapped.setStackTrace(new StackTraceElement[0]);
        log.accept("failed", wrapped);
      }
    }
    assertThat(lines).hasSize(6);
  }

  @Test
  void aFloodIsBoundedAndEveryErrorOfItIsLoggedOrCounted() {
    IntStream.range(0, 1000).forEach(i -> log.accept("error", thrownAt(0, "x".repeat(i))));
    assertThat(lines).hasSize(5);
    IntStream.rangeClosed(1, 1000).forEach(line -> log.accept("error", thrownAt(line, "")));
    assertThat(lines).hasSize(5 + 255 + 1);
    lines.clear();
    periods.remove().run();
    assertThat(lines).map(line -> line.split(" ", 2)[0]).containsExactly("995", "744");
  }

  @Test
  void atExitNoCountIsKeptBack() {
    exiting = true;
    log.accept("late", thrownAt(1, "x"));
    log.accept("late", thrownAt(1, "x"));
    assertThat(lines).containsExactly("late", 1 + MORE + "late: java.io.IOException: x");
  }

  @Test
  void whatASourceHoldsBackIsCountedWhenItsLoopEnds() throws IOException {
    Loop loop = new Loop(Thread.currentThread(), 1, log);
    Throttle reports = new Throttle();
    IntStream.range(0, 4).forEach(_ -> reports.report(loop, "refused", new IOException()));
    loop.terminate(null);
    assertThat(lines).containsExactly("refused", 3 + MORE + "refused");
  }
}
