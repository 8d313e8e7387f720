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

  public Presence add(Runnable callback) {
    Presence presence = new Presence(loop, description);
    List<Entry> extended = new ArrayList<>(entries);
    extended.add(new Entry(presence, callback));
    entries = extended;
    loop.onWork(); // a prepare hook, too, may have something to do before the next wait
    return presence;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  void run() {
    List<Entry> snapshot = entries;
    boolean anyClosed = false;
    for (int i = 0; i < snapshot.size(); i++) {
      Entry entry = snapshot.get(i);
      if (entry.presence.isOpen()) {
        loop.runCallback(description, entry.callback);
      }
      anyClosed |= !entry.presence.isOpen();
    }
    if (anyClosed) {
      entries = entries.stream().filter(entry -> entry.presence.isOpen()).toList();
    }
  }

  private record Entry(Presence presence, Runnable callback) {}
}
