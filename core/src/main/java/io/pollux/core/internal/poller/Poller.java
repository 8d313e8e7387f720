package io.pollux.core.internal.poller;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SYSTEM;

import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import java.io.IOException;

/**
 * A loop's poller, which waits for events and hands each event to the operation that asked for it
 * and to no other.
 */
public final class Poller {
  private static final int EVENTS_PER_TURN_MAX = 256;

  private final Resources resources;
  private final PollSet pollSet;
  private int lastGeneration;

  Poller(Resources resources, int budget) throws IOException {
    this.resources = resources;
    pollSet = SYSTEM.openPollSet(Math.min(budget, EVENTS_PER_TURN_MAX));
    if (mayBeFiltered()) {
      pollSet.avoidNanosecondWait();
    }
  }

  /** A seccomp filter that is older than epoll_pwait2 may kill the process for trying it. */
  private static boolean mayBeFiltered() {
    try {
      return SYSTEM.isFiltering();
    } catch (IOException _) {
      return true;
    }
  }

  /** A host's thread will wait from now on, and may be under a filter of its own. */
  void onEmbedded() {
    pollSet.avoidNanosecondWait();
  }

  int fd() {
    return pollSet.fd();
  }

  /** Opens the operation on the loop. If this throws, the descriptor is still the caller's. */
  public void add(Operation operation, int interest) throws IOException {
    resources.add(operation);
    operation.generation = ++lastGeneration;
    operation.interest = interest;
    int result = pollSet.add(operation.fd, mask(interest), token(operation));
    if (result < 0) {
      resources.remove(operation);
      throw Errno.exception(-result, "epoll_ctl");
    }
  }

  /** Returns false for a file or a device that has no notion of being ready. */
  public boolean canWatch(int fd) {
    return pollSet.remove(fd) != -Errno.EPERM; // of one that is not watched, ENOENT
  }

  /** Changes the events that an open operation waits for. Free when nothing changes. */
  public void setInterest(Operation operation, int interest) {
    if (operation.interest != interest) {
      operation.interest = interest;
      int result = pollSet.modify(operation.fd, mask(interest), token(operation));
      if (result < 0) {
        throw new AssertionError("epoll_ctl on " + operation + ": " + Errno.describe(-result));
      }
    }
  }

  /** Removes the operation from the loop, and leaves its descriptor open. */
  public void remove(Operation operation) {
    if (operation.slot != Resource.NOT_OPEN) {
      pollSet.remove(operation.fd);
      resources.remove(operation);
    }
  }

  /** Removes the operation from the loop, and closes its descriptor. */
  public void close(Operation operation) {
    // In this order: a registration outlives its descriptor while a duplicate is open.
    remove(operation);
    DESCRIPTORS.close(operation.fd);
  }

  /** Returns how many events are ready, or a negative number if a signal came first. */
  int await(long timeoutNanos) {
    int ready = pollSet.await(timeoutNanos);
    if (ready < 0 && ready != -Errno.EINTR) {
      throw new AssertionError("epoll_wait: " + Errno.describe(-ready));
    }
    return ready;
  }

  void dispatch(int ready) {
    for (int i = 0; i < ready; i++) {
      long token = pollSet.token(i);
      // An earlier callback may have closed the operation, and another may have its slot by now.
      if (resources.at((int) token) instanceof Operation operation && token(operation) == token) {
        operation.onReady(pollSet.events(i));
      }
    }
  }

  void close() {
    pollSet.close();
  }

  /** HUP and ERR cannot be masked. Edge-triggered, they wake an uninterested operation once. */
  private static int mask(int interest) {
    return interest == 0 ? PollSet.EDGE : interest;
  }

  private static long token(Operation operation) {
    return (long) operation.generation << 32 | operation.slot;
  }
}
