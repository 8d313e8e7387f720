package io.pollux.http.internal.h1;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.internal.Fields;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeepAliveHintTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "timeout=3 | 2000",
        "timeout=5, max=100 | 4000",
        "max=5,Timeout = 2 | 1000",
        "timeout=1 | 500",
        "timeout=\"3\" | 2000",
        "timeout=3; max=9 | 2000",
        "timeout=9, timeout=3 | 2000",
        "timeout=2.5 | 1000",
        "timeout=0 | 0",
        "timeout=9, max=0 | 0",
        "max=5 | -1",
        "timeout=-1 | -1",
        "timeout=soon | -1",
        "x-timeout=3 | -1",
        "timeout=99999999999999999999 | -1",
        "300 | -1"
      })
  void aHintLessItsMargin(String value, long millis) {
    KeepAliveHint hint = new KeepAliveHint();
    long nanos = millis < 0 ? KeepAliveHint.NONE : MILLISECONDS.toNanos(millis);

    assertThat(hint.nanosAfter(Fields.of("keep-alive", value))).isEqualTo(nanos);
    assertThat(hint.nanosAfter(Fields.NONE)).isEqualTo(nanos);
  }
}
