package io.pollux.core.internal.poller;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Everything that is open on a loop, in numbered slots that epoll's events refer to. */
public final class Resources {
  private @Nullable Resource[] slots = new Resource[64];
  private int[] freeSlots = new int[64];
  private int freeCount;
  private int slotCount;
  private int referencedCount;
  private int delayingCount;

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
      slots[resource.slot] = null;
      freeSlots[freeCount++] = resource.slot;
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
    return Arrays.stream(slots, 0, slotCount)
        .filter(it -> it != null && it.referenced)
        .map(String::valueOf)
        .toList();
  }

  boolean anyDelaysShutdown() {
    return delayingCount > 0;
  }

  /** Visits what is open now, except what the action itself removes on the way. */
  void forEach(Consumer<Resource> action) {
    for (Resource resource : Arrays.copyOf(slots, slotCount)) {
      if (resource != null && resource.slot != Resource.NOT_OPEN) {
        action.accept(resource);
      }
    }
  }

  private void count(Resource resource, int change) {
    referencedCount += resource.referenced ? change : 0;
    delayingCount += resource.delaysShutdown() ? change : 0;
  }
}
