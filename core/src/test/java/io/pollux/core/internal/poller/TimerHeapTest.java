package io.pollux.core.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.assertj.core.api.InstanceOfAssertFactories.ARRAY;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimerHeapTest {
  private final TimerHeap heap = new TimerHeap();
  private final List<Integer> fired = new ArrayList<>();

  /** The model is a map in the order of setting, sorted afresh whenever time moves. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void behavesLikeASortedList(long seed) {
    Random random = new Random(seed);
    List<Alarm> alarms =
        IntStream.range(0, 400).mapToObj(id -> Alarm.of(() -> fired.add(id))).toList();
    Map<Integer, Long> model = new LinkedHashMap<>();
    AtomicLong announced = new AtomicLong(Clock.NEVER);
    heap.onFirstChanged = () -> announced.set(heap.nextDeadline());
    long now = 0;
    for (int step = 0; step < 10_000; step++) {
      int id = random.nextInt(alarms.size());
      int action = random.nextInt(step / 2000 % 2 == 0 ? 20 : 6); // it grows and shrinks by turns
      if (action == 0) {
        long time = now += random.nextInt(20);
        int budget = random.nextInt(30);
        List<Integer> due =
            model.entrySet().stream()
                .filter(entry -> entry.getValue() <= time)
                .sorted(Map.Entry.comparingByValue())
                .limit(budget)
                .map(Map.Entry::getKey)
                .toList();
        fired.clear();
        heap.fireDue(now, budget);
        assertThat(fired).as("step %d", step).isEqualTo(due);
        due.forEach(model::remove);
      } else {
        model.remove(id);
        if (action < 6) {
          heap.remove(alarms.get(id));
        } else {
          model.put(id, now + random.nextInt(300));
          heap.set(alarms.get(id), model.get(id));
        }
      }
      assertThat(heap.nextDeadline())
          .isEqualTo(model.values().stream().min(Long::compare).orElse(Clock.NEVER))
          .isEqualTo(announced.get());
      assertThat(heap.size()).isEqualTo(model.size());
    }
    assertThat(heap.alarms())
        .containsExactlyInAnyOrderElementsOf(model.keySet().stream().map(alarms::get).toList());
  }

  @Test
  void changesBehindTheFirstAlarmAreNotAnnounced() {
    heap.set(Alarm.of(() -> {}), 1);
    heap.onFirstChanged = () -> fail("the first is the same");
    Alarm later = Alarm.of(() -> {});
    heap.set(later, 3);
    heap.set(later, 2);
    heap.remove(later);
  }

  @Test
  void aBurstLeavesNoLargeArrayBehind() {
    IntStream.range(0, 10_000).forEach(time -> heap.set(Alarm.of(() -> {}), time));
    heap.fireDue(10_000, 10_000);
    assertThat(heap).extracting("heap", ARRAY).hasSize(64);
  }

  @Test
  void alarmSetDuringAPassWaitsForTheNext() {
    heap.set(Alarm.of(() -> heap.set(Alarm.of(() -> fired.add(2)), 5)), 5);
    heap.set(Alarm.of(() -> fired.add(1)), 5);
    heap.fireDue(5, 100);
    assertThat(fired).containsExactly(1);
    heap.fireDue(5, 100);
    assertThat(fired).containsExactly(1, 2);
  }
}
