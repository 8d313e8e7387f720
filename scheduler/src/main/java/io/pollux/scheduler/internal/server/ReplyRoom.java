package io.pollux.scheduler.internal.server;

import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.MemoryAccount;
import org.jspecify.annotations.Nullable;

/** The memory that is reserved for one reply, from before its handler runs until it is made. */
public final class ReplyRoom {
  private final MemoryAccount account;
  private final long bytes;
  private boolean held;

  public ReplyRoom(MemoryAccount account, long bytes) {
    this.account = account;
    this.bytes = bytes;
  }

  /** Any thread. Replies of its kind may have grown while it waited. */
  public static boolean covers(@Nullable ReplyRoom room, long neededBytes) {
    return neededBytes <= (room == null ? 0 : 2 * room.bytes);
  }

  /** Any thread. Returns whether a reply that has been made has to be dropped: the last resort. */
  public static boolean refuses(@Nullable ReplyRoom room, Budget budget, long bytes) {
    return bytes > Budget.STEP_BYTES && !covers(room, bytes) && budget.isPast(Budget.Mark.OVERRUN);
  }

  /** On the loop, where {@code then} runs too: once there is room, or the peer has ended. */
  public void await(Runnable then) {
    Runnable keep =
        () -> {
          // A small reservation may lapse, so that handlers which run for hours do not add up.
          held = bytes > Budget.STREAM_BYTES;
          if (held) {
            account.add(bytes);
          }
          then.run();
        };
    if (account.reserve(MemoryAccount.Use.OUTPUT, bytes, keep)) {
      keep.run();
    }
  }

  /** Returns whether it stays until it is released, and does not lapse. */
  public boolean isHeld() {
    return held;
  }

  /** On the loop, once. */
  public void release() {
    if (held) {
      account.add(-bytes);
    } else {
      account.unreserve(bytes);
    }
  }
}
