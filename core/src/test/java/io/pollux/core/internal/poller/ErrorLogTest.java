package io.pollux.core.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ErrorLogTest {
  private final List<String> lines = new ArrayList<>();
  private long nowNanos;
  private final ErrorLog log = new ErrorLog((what, _) -> lines.add(what), () -> nowNanos);

  private static Throwable thrownAt(int line) {
    Throwable thrown = new IOException("from port " + System.nanoTime());
    thrown.setStackTrace(
        new StackTraceElement[] {
          new StackTraceElement("java.util.Objects", "check", "", 1),
          new StackTraceElement("App", "run", "App.java", line)
        });
    return thrown;
  }

  @Test
  void repeatsAreCountedAndHideNoOtherError() {
    for (int second = 0; second <= 10; second++) {
      nowNanos = second * 1_000_000_000L;
      log.accept("again", thrownAt(1));
      if (second == 5) {
        log.accept("other", thrownAt(2));
      }
    }
    assertThat(lines)
        .containsExactly("again", "other", "again (after 9 like it that were not logged)");
  }

  @Test
  void placesAreBounded() {
    IntStream.range(0, 1000).forEach(line -> log.accept("error", thrownAt(line)));
    assertThat(lines).hasSize(257);
  }
}
