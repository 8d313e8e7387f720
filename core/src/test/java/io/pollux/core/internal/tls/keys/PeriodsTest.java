package io.pollux.core.internal.tls.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeriodsTest {
  @ParameterizedTest
  @CsvSource({"PT0S, false", "PT24H, false", "PT24H0.001S, true", "P400D, true", "-PT1S, true"})
  void sessionsAndTheirKeysAreReplacedAfterADay(Duration passed, boolean replaced) {
    AtomicLong clock = new AtomicLong(1_000_000);
    Periods<Object> periods = new Periods<>(null, _ -> new Object(), clock::get);
    Object first = periods.current();
    clock.addAndGet(passed.toMillis());
    Object second = periods.current();
    assertThat(!second.equals(first)).isEqualTo(replaced);
    assertThat(periods.current()).isSameAs(second);
  }
}
