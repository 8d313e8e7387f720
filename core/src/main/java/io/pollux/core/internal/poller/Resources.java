package io.pollux.core.internal.poller;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is open on a loop: in numbered slots that epoll's events refer to, or else in the
 * heap of timers.
 */
public final class Resources {
  private static final int IN_HEAP = -2;

  private final TimerHeap timers;
  private @Nullable Resource[] slots = new Resource[64];
  private int[] freeSlots = new int[64];
  private int freeCount;
  private int slotCount;
  private int referencedCount;
  private int delayingCount;

  Resources(TimerHeap timers) {
    this.timers = timers;
  }

  /** Like {@link #add}, for an alarm that is in the heap for as long as it is open. */
  void addTimer(Alarm alarm) {
    if (alarm.slot == Resource.NOT_OPEN) {
      alarm.slot = IN_HEAP;
      count(alarm, 1);
    }
  }

  /** Does nothing if the resource is open already. */
  public void add(Resource resource) {
    if (resource.slot != Resource.NOT_OPEN) {
      return;
    }
    if (freeCount == 0 && slotCount == slots.length) {
      slots = Arrays.copyOf(slots, slotCount + slotCount / 2);
      freeSlots = new int[slots.length];
    }
    resource.slot = freeCount > 0 ? freeSlots[--freeCount] : slotCount++;
    slots[resource.slot] = resource;
    count(resource, 1);
  }

  /** Does nothing if the resource is not open. */
  public void remove(Resource resource) {
    if (resource.slot != Resource.NOT_OPEN) {
      if (resource.slot != IN_HEAP) {
        slots[resource.slot] = null;
        freeSlots[freeCount++] = resource.slot;
      }
      resource.slot = Resource.NOT_OPEN;
      count(resource, -1);
    }
  }

  public void setReferenced(Resource resource, boolean referenced) {
    if (resource.referenced != referenced && resource.slot != Resource.NOT_OPEN) {
      referencedCount += referenced ? 1 : -1;
    }
    resource.referenced = referenced;
  }

  @Nullable Resource at(int slot) {
    return slots[slot];
  }

  boolean anyReferenced() {
    return referencedCount > 0;
  }

  /** Describes what keeps the loop alive. */
  public List<String> describeReferenced() {
    return open().stream().filter(it -> it.referenced).map(String::valueOf).toList();
  }

  boolean anyDelaysShutdown() {
    return delayingCount > 0;
  }

  /** Visits what is open now, except what the action itself removes on the way. */
  void forEach(Consumer<Resource> action) {
    for (Resource resource : open()) {
      if (resource.slot != Resource.NOT_OPEN) {
        action.accept(resource);
      }
    }
  }

  /** Stops those of the resources in slots that pass the test, and makes no list to do so. */
  void stopAll(Predicate<Resource> test) {
    for (int slot = 0; slot < slotCount; slot++) {
      Resource resource = slots[slot];
      if (resource != null && test.test(resource)) {
        resource.stop();
      }
    }
  }

  private List<Resource> open() {
    return Stream.<Resource>concat(
            Arrays.stream(slots, 0, slotCount).filter(Objects::nonNull),
            timers.alarms().filter(it -> it.slot == IN_HEAP))
        .toList();
  }

  private void count(Resource resource, int change) {
    referencedCount += resource.referenced ? change : 0;
    delayingCount += resource.delaysShutdown() ? change : 0;
  }
}
