package io.pollux.core.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
          .isEqualTo(model.values().stream().min(Long::compare).orElse(Clock.NEVER));
    }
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
