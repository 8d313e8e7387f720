package io.pollux.core.internal.poller;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LeakCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TaskQueueTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();

  @Test
  void closeAtAnyLengthRunsWhatWasOfferedAndRefusesTheRest() {
    for (int length = 0; length < 600; length++) {
      TaskQueue queue = new TaskQueue();
      List<Integer> ran = new ArrayList<>();
      IntStream.range(0, length).forEach(i -> queue.offer(() -> ran.add(i)));
      assertThat(queue.run(256, Runnable::run)).isEqualTo(length > 0);
      assertThat(queue.pendingCount()).isEqualTo(Math.max(0, length - 256));
      queue.close(Runnable::run);
      assertThat(queue.offer(() -> ran.add(-1))).as("after %d", length).isFalse();
      queue.close(Runnable::run);
      assertThat(ran).isEqualTo(IntStream.range(0, length).boxed().toList());
      assertThat(queue.completedCount()).isEqualTo(length);
      assertThat(queue.isEmpty()).isTrue();
    }
  }

  @Test
  void racingProducersHaveEachAcceptedTaskRunOnceAndInOrder() throws Exception {
    TaskQueue queue = new TaskQueue();
    int[] accepted = new int[4];
    int[] ran = new int[accepted.length];
    List<Future<Void>> producers = new ArrayList<>();
    for (int i = 0; i < accepted.length; i++) {
      int producer = i;
      producers.add(
          leaks.inBackground(
              () -> {
                while (accepted[producer] < 1_000_000
                    && queue.offer(expecting(ran, producer, accepted[producer]))) {
                  accepted[producer]++;
                }
              }));
    }
    try {
      while (queue.completedCount() < 1_000_000) {
        queue.run(1000, Runnable::run);
      }
    } finally {
      queue.close(Runnable::run);
    }
    for (Future<Void> producer : producers) {
      get(producer);
    }
    assertThat(ran).isEqualTo(accepted);
  }

  private static Runnable expecting(int[] ran, int producer, int number) {
    return () -> {
      if (ran[producer]++ != number) {
        throw new AssertionError("task " + number + " of " + producer + " is out of turn");
      }
    };
  }
}
