package io.pollux.core.internal.poller;

import java.util.ArrayList;
import java.util.List;

/** The callbacks that run in one phase of every turn, in the order they were added. */
public final class Hooks {
  private final Loop loop;
  private final String description;

  /** Replaced on every change, so that a pass works on a snapshot. */
  private List<Entry> entries = List.of();

  Hooks(Loop loop, String description) {
    this.loop = loop;
    this.description = description;
  }

  public PlainResource add(Runnable callback) {
    PlainResource resource = new PlainResource(loop, description);
    List<Entry> extended = new ArrayList<>(entries);
    extended.add(new Entry(resource, callback));
    entries = extended;
    loop.onWork(); // a prepare hook, too, may have something to do before the next wait
    return resource;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  void run() {
    List<Entry> snapshot = entries;
    boolean anyClosed = false;
    for (int i = 0; i < snapshot.size(); i++) {
      Entry entry = snapshot.get(i);
      if (entry.resource.isOpen()) {
        loop.runCallback(description, entry.callback);
      }
      anyClosed |= !entry.resource.isOpen();
    }
    if (anyClosed) {
      entries = entries.stream().filter(entry -> entry.resource.isOpen()).toList();
    }
  }

  private record Entry(PlainResource resource, Runnable callback) {}
}
