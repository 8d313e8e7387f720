package io.pollux.core.internal.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProgressTest {
  private final Progress progress = new Progress();

  private static long at(long millis) {
    return MILLISECONDS.toNanos(millis);
  }

  @Test
  void whatTheKernelTakesAtFirstProvesNothing() {
    progress.begin(at(0), false);
    progress.onMoved(1 << 20, at(499));

    assertThat(progress.standing(at(3498), 0)).isEqualTo(Standing.UNKNOWN);
    assertThat(progress.standing(at(3499), 0)).isEqualTo(Standing.STALLED);
  }

  @Test
  void laterMovementEarnsTrustAndPatience() {
    progress.begin(at(0), false);
    progress.onMoved(32 * 1024, at(500));

    assertThat(progress.standing(at(10_499), 0)).isEqualTo(Standing.TRUSTED);
    assertThat(progress.standing(at(10_500), 0)).isEqualTo(Standing.STALLED);
  }

  @Test
  void oneThatBeganWithRoomIsTrustedUntilItStalls() {
    progress.begin(at(0), true);

    assertThat(progress.standing(at(2999), 0)).isEqualTo(Standing.TRUSTED);
    assertThat(progress.standing(at(3000), 0)).isEqualTo(Standing.STALLED);
  }

  @Test
  void aTrickleIsAStall() {
    progress.begin(at(0), true);
    for (int millis = 0; millis < 3000; millis += 3) {
      progress.onMoved(1, at(millis));
    }

    assertThat(progress.standing(at(3000), 0)).isEqualTo(Standing.STALLED);
  }

  @Test
  void aLongQueueShortensPatienceDownToASixteenth() {
    progress.begin(at(0), true);

    assertThat(progress.standing(at(1500), 15)).isEqualTo(Standing.TRUSTED);
    assertThat(progress.standing(at(1500), 16)).isEqualTo(Standing.STALLED);
    assertThat(progress.standing(at(187), 10_000)).isEqualTo(Standing.TRUSTED);
    assertThat(progress.standing(at(188), 10_000)).isEqualTo(Standing.STALLED);
  }
}
