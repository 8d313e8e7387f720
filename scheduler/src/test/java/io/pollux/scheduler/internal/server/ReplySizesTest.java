package io.pollux.scheduler.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.internal.control.Budget;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class ReplySizesTest {
  private static final int MIB = 1 << 20;

  /** It always has room. */
  private static final Budget BUDGET =
      (Budget)
          Proxy.newProxyInstance(
              Budget.class.getClassLoader(),
              new Class<?>[] {Budget.class},
              (_, method, _) -> method.getName().equals("hasRoomFor"));

  private final ReplySizes sizes = new ReplySizes();

  @Test
  void aLargeReplyIsReservedForEvenWhileThereIsRoom() {
    sizes.record(1, 900_000);
    assertThat(sizes.isInUse(BUDGET)).isTrue();
    assertThat(sizes.bytesToReserve(BUDGET, 1, 0)).isEqualTo(900_000);
    assertThat(sizes.bytesToReserve(BUDGET, 2, 0)).isZero();
  }

  @Test
  void oneSmallReplyDoesNotEraseALargeOneButManyDo() {
    sizes.record(1, 4 * MIB);
    sizes.record(1, 10);
    assertThat(sizes.bytesToReserve(BUDGET, 1, 0)).isEqualTo(3 * MIB);
    for (int i = 0; i < 15; i++) {
      sizes.record(1, 10);
    }
    assertThat(sizes.bytesToReserve(BUDGET, 1, 0)).isZero();
  }

  @Test
  void aNewKindIsExpectedToBeLargeIfTheLastTwoWere() {
    sizes.record(1, MIB);
    sizes.record(2, 2 * MIB);
    assertThat(sizes.bytesToReserve(BUDGET, 3, 0)).isEqualTo(MIB);
    sizes.record(3, 10);
    assertThat(sizes.bytesToReserve(BUDGET, 4, 0)).isZero();
  }
}
